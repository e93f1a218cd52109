package schema

import (
	"strings"
	"testing"
)

func TestOnlyBranchesThatAreNamedLikeReleasesAreLongLivedByDefault(t *testing.T) {
	for want, names := range map[bool]string{
		true:  "release release/1.2 release/next releases/v3 release-2.x release-v1.2.0-rc1 stable stable-5 stable/yoga maint maint-2.39 maintenance/1.x",
		false: "main maintenance-typo maint/fix-typo maint-404-page release-notes release-2fa released stable-diffusion fix/release",
	} {
		for name := range strings.FieldsSeq(names) {
			if (Config{}).IsLongLived(name) != want {
				t.Errorf("%s: want %v", name, want)
			}
		}
	}
}

package schema

import (
	"strings"
	"testing"
)

func TestChecksAreReadAsTyped(t *testing.T) {
	for typed, want := range map[string]string{
		"checks:\n  unit: go test ./... # all of them":            "go test ./...",
		"checks:\n  unit: test $# -eq 0":                          "test $# -eq 0",
		"checks:\n  unit: true":                                   "true",
		"checks:\n  lint & bob's: make lint":                      "make lint",
		"checks:\n  unit: '! grep x README'":                      "! grep x README",
		"checks:\n  unit: \"make\n    test\"":                     "make test",
		"checks:\n  unit: |\n    ! a\n    [ -f b: c ]\nlease: 1h": "! a\n[ -f b: c ]\n",
		"checks:\n  unit:\n    make test":                         "make test",
		"checks:\n- make test":                                    "make test",
		"checks:\n  - unit: |\n      a\n      b":                  "a\nb\n",
		"checks: make test":                                       "make test",
		"checks: {unit: make test}":                               "make test",
		"{\n  \"checks\": \"make test\",\n  \"format\": 2\n}":     "make test",
	} {
		for _, text := range []string{typed, strings.ReplaceAll(typed, "\n", "\r\n")} {
			c := must(ParseConfig([]byte(text)))
			if len(c.Checks) != 1 || c.Checks[0].Command != want || c.Unclear != nil {
				t.Errorf("%q gave %q and %v, want %q", text, c.Checks, c.Unclear, want)
			}
		}
	}
}

func TestAMisreadCheckIsRefusedWithItsCorrection(t *testing.T) {
	for _, command := range []string{
		"! grep x README", "!grep x README", `[ -z "$(gofmt -l .)" ]`, "[ -f a ]", "[[ -f a ]] && make", "{ a; b; }",
		`"$GO" test ./...`, `grep -q "a: b" README`, `grep -q "a #b" README`, "`which make` test", "echo done:",
	} {
		for _, lead := range []string{"  clean: ", "  - clean: "} {
			for _, other := range []string{"", "lease: [\n"} { // with and without a further bad setting
				first := strings.Replace(lead, "clean", "unit", 1) + "make\n"
				c := must(ParseConfig([]byte("format: 2\nchecks:\n" + first + lead + command + "\n" + other)))
				p := c.Unreadable["checks"]
				_, corrected, _ := strings.Cut(p.Message, "write: ")
				if c.Checks != nil || p.Line != 4 || corrected == "" {
					t.Fatalf("%q gave %q and %v", lead+command, c.Checks, p)
				}
				same(t, must(ParseConfig([]byte("checks:\n  "+corrected))).Checks, []Check{{"clean", command}})
			}
		}
	}
}

func TestChecksThatWouldNotAllRunAreRefused(t *testing.T) {
	for text, want := range map[string]string{
		"checks:\n  unit:\n    echo a\n    false": "joins this line",
		"checks:\n  unit: echo a\n    false":      "joins this line",
		"checks:\nunit: make":                     "indent this line",
		"checks:\n  unit: make\nlint: make lint":  "indent this line",
		"check:\n  unit: make":                    "write: checks:",
		"checks: [! grep x README]":               "drops the !",
		"checks:\n  - ! grep x README":            `write: - "! grep x README"`,
		"checks:\n  unit:":                        "expected a name and a command",
	} {
		if got := must(ParseConfig([]byte(text))).Unreadable["checks"].Message; !strings.Contains(got, want) {
			t.Errorf("%q gave %q, want %q", text, got, want)
		}
	}
}

func TestAnAddedCheckKeepsTheOthersLines(t *testing.T) {
	for old, want := range map[string]string{
		"format: 2\n": "format: 2\nchecks:\n  go test: go test ./...\n  check: \"! grep 'a: b' README\"\n",
		"checks:\n    # slow\n    go test: make # all\nlease: 1h\n": "checks:\n    # slow\n    go test: make # all\n    go test 2: go test ./...\n    check: \"! grep 'a: b' README\"\nlease: 1h\n",
		"checks:\n- go test ./...\n":                                "checks:\n- go test ./...\n- check: \"! grep 'a: b' README\"\n",
		"checks: make\n":                                            "checks:\n  make: make\n  go test: go test ./...\n  check: \"! grep 'a: b' README\"\n",
	} {
		c := must(ParseConfig([]byte(old)))
		c.Checks = WithCheck(WithCheck(c.Checks, "go test ./..."), "! grep 'a: b' README")
		same(t, string(must(RenderConfig([]byte(old), c))), want)
	}
}

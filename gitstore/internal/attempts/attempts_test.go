package attempts

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

func TestALongLogKeepsItsStartAndItsEnd(t *testing.T) {
	logs := In(t.TempDir())
	log := logs.For("../an id")
	for i := range 10_000 {
		fmt.Fprintf(log, "line %d %s\n", i, strings.Repeat("x", 1000))
	}
	log.End()
	text, err := os.ReadFile(logs.Of("../an id")[0])
	if err != nil || len(text) > most || !strings.HasPrefix(string(text), "line 0 ") || !strings.Contains(string(text), "was cut here") {
		t.Errorf("the log has %d bytes, and begins with %.20q: %v", len(text), text, err)
	}
	end, isCut, err := logs.End("../an id")
	if err != nil || !isCut || !strings.HasPrefix(end, "line ") || !strings.Contains(end, "line 9999 ") {
		t.Errorf("its end begins with %.20q, and is cut: %v, %v", end, isCut, err)
	}
}

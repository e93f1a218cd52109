package schema

import (
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestAnyProofSurvivesOnOneLine(t *testing.T) {
	check(t, func(t *rapid.T) {
		task := typed("status: done\nsince: 2026-08-24T12:00:00Z")
		plain := must(RenderTask(nil, task))
		task.Proof = &Proof{
			Checks: rapid.SliceOfN(anyText(), 0, 3).Draw(t, "checks"), Code: rapid.StringMatching(`[0-9e]{0,20}`).Draw(t, "code"),
			Forced: rapid.Bool().Draw(t, "forced"),
		}
		for _, old := range [][]byte{nil, plain} {
			data := must(RenderTask(old, task))
			same(t, parse(string(data)), task)
			same(t, strings.Count(string(data), "\n"), strings.Count(string(plain), "\n")+1)
		}
	})
}

func TestAProofCountsOnlyBesideItsOwnFinish(t *testing.T) {
	const proof = "\nproof: {since: 2026-08-24T12:00:00Z, checks: [unit], code: abc}"
	same(t, typed("status: done\nsince: 2026-08-24T12:00:00Z"+proof).Proof, &Proof{Checks: []string{"unit"}, Code: "abc"})
	for _, state := range []string{
		"status: done\nsince: 2026-08-24T13:00:00Z",
		"status: open\nsince: 2026-08-24T12:00:00Z",
		"status: done\nresolution: cancelled\nsince: 2026-08-24T12:00:00Z",
	} {
		old := "title: T\n" + state + proof + "\n"
		task := parse(old)
		same(t, task.Proof, nil)
		same(t, string(must(RenderTask([]byte(old), task))), old)

		task.State = State{Status: Open, Since: at("2026-08-24T14:00:00Z")}
		same(t, strings.Contains(string(must(RenderTask([]byte(old), task))), "proof"), false)
	}
}

func TestAnotherUseOfTheKeyProofIsKept(t *testing.T) {
	for _, line := range []string{"proof: see the screenshot", "proof: {url: x, since: 2026-08-24}", "proof: [a, b]"} {
		old := "title: T\n" + line + "\n"
		task := parse(old)
		same(t, task.Unclear, nil)
		task.State = State{Status: Done, Since: at("2026-08-24T12:00:00Z"), Proof: &Proof{}}
		data := string(must(RenderTask([]byte(old), task)))
		same(t, parse(data).Proof, task.Proof)
		same(t, strings.Contains(data, "# "+line), true)
	}
}

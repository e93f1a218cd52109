package schema

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"
)

// The files under testdata/format2 are frozen, as those of format 1 are.

func sample2(name string) []byte {
	return must(os.ReadFile(filepath.Join("..", "testdata", "format2", ".tasks", name)))
}

func format2Tasks() map[string]*Task {
	return map[string]*Task{
		"r7c2m9qd": {
			ID: "r7c2m9qd", Title: "Rotate the signing key", Priority: High, Labels: []string{"security"}, Project: "auth",
			State:       State{Status: InProgress, Owner: "agent-1", Since: at("2026-08-24T10:02:11.204Z"), Lease: time.Hour},
			Description: "Make a new key.\nAccept both for a day.\n",
			Notes: []Note{
				{At: at("2026-08-24T10:02:11.204Z"), By: "agent-1", Text: "Starting with the verifier."},
				{At: at("2026-08-24T10:20:00Z"), By: "lead", Text: "Use P-256."},
				{At: at("2026-08-24T10:40:00Z"), By: "agent-1", Text: "The old key is still accepted."},
			},
			Version: 5, CreatedAt: at("2026-08-24T09:00:00Z"), CreatedBy: "lead", UpdatedAt: at("2026-08-24T10:40:00Z"),
			Receipt: "5d41402abc4b2a76.9f86d081", Receipts: []Receipt{"2c26b46b68ffc68f.fcde2b2e", "3e23e8160039594a.9f86d081", "ca978112ca1bbdca.9f86d081"},
		},
		"p4d8w2hc": {
			ID: "p4d8w2hc", Title: "Revoke the old key", Criteria: []string{"It is marked as old"}, DroppedCriteria: []string{"No service accepts it"},
			State: State{Status: Done, Since: at("2026-08-24T12:00:00Z"), DoneBy: "ada",
				Proof: &Proof{Checks: []string{"unit"}, Code: "9f86d081884c7d659a2f", Untracked: []string{"c3ab8ff137"}, Forced: true, Lowered: true}},
			Version: 1, CreatedAt: at("2026-08-24T10:30:00Z"), CreatedBy: "lead", UpdatedAt: at("2026-08-24T12:00:00Z"),
		},
		"fix-login": {ID: "fix-login", Title: "Fix login", State: State{Status: Open}, Notes: []Note{{Text: "Only on Safari."}}, Version: 1},
		"k3v9x2ma": {
			ID: "k3v9x2ma", Title: "Accept both keys", DeferUntil: Due{at("2026-09-01T00:00:00Z"), DueDate}, Assignee: "ada", DiscoveredFrom: "r7c2m9qd", SourceMarks: "status=27dac7 title=43db7a",
			State:    State{Status: Done, Since: at("2026-08-24T11:00:00Z"), DoneBy: "lead", Resolution: Duplicate, DuplicateOf: "r7c2m9qd"},
			Criteria: []string{"Old tokens verify, for a day", "The key is not in the log"}, Met: []string{"The key is not in the log"},
			Version: 2, CreatedAt: at("2026-08-24T10:30:00Z"), CreatedBy: "agent-1", UpdatedAt: at("2026-08-24T11:00:00Z"),
		},
	}
}

func TestTheSamplesUseEveryField(t *testing.T) {
	for i, field := range Fields {
		uses := func(task *Task) bool { return !task.fields()[i].empty() }
		if !slices.ContainsFunc(slices.AppendSeq(slices.Collect(maps.Values(format1Tasks())), maps.Values(format2Tasks())), uses) {
			t.Errorf("no sample has %s", field.Key)
		}
	}
}

func TestFormat2(t *testing.T) {
	for id, want := range format2Tasks() {
		data := sample2(id + ".yaml")
		same(t, must(ParseTask(id, data)), want)
		same(t, must(RenderTask(data, want)), data)
		same(t, isInZones(data), true)
		same(t, validate(TaskJSONSchema(), data), nil)
	}
	same(t, must(ParseConfig(sample2("config.yaml"))),
		Config{Format: 2, Timezone: "Europe/Berlin", Projects: []string{"auth"}, CommitPrefix: "chore(tasks)", Signoff: true, LongLived: []string{"lts/*"},
			Checks: []Check{{"unit", "go test ./..."}}})
	same(t, validate(ConfigJSONSchema(), sample2("config.yaml")), nil)
}

package change

import (
	"encoding/json"
	"slices"
	"time"
	"unicode/utf8"

	"baton/gitstore/board/internal/answer"
	"baton/gitstore/board/internal/view"
	"baton/gitstore/internal/index"
	"baton/schema"
)

const maxKey = 128 // characters

// ReceiptFor hashes an idempotency key and its request. It is "" without a key.
func ReceiptFor[T any](key string, request T) (schema.Receipt, error) {
	if key == "" {
		return "", nil
	}
	if utf8.RuneCountInString(key) > maxKey {
		return "", answer.Errorf(answer.Invalid, "key", "an idempotency key has 1 to %d characters", maxKey)
	}
	data, err := json.Marshal(request)
	return schema.NewReceipt(key, data), err
}

// SameRequest returns an error unless a key found again came with the request it had before.
func SameRequest(old, now schema.Receipt, id string) error {
	if old == now {
		return nil
	}
	return answer.Errorf(answer.IdempotencyConflict, "key", "this idempotency key was already used for a different request, on %s; use a new key for a new change", id)
}

// CreatedWith finds the task, in the trash or on another head too, that was filed
// in the call's project with r's key.
func (c *Change) CreatedWith(r schema.Receipt) (found view.Entry, ok bool) {
	for _, e := range c.Candidates(1, index.FiledWith(r)) {
		// Two clones may each have served the key; every retry must name the same task.
		if e.Receipt != "" && e.Project == c.Project && e.Receipt.SameKey(r) && (!ok || e.ID < found.ID) {
			found, ok = e, true
		}
	}
	return found, ok
}

// ChangedWith finds r's key among the receipts of any copy of e.
func (c *Change) ChangedWith(e view.Entry, r schema.Receipt) (schema.Receipt, bool) {
	for _, old := range slices.Concat(e.Receipts, e.Heads.Receipts()) {
		if old.SameKey(r) {
			return old, true
		}
	}
	return "", false
}

// AddReceipt gives a draft the receipt of its change, unless that is "".
func AddReceipt(task *schema.Task, r schema.Receipt) {
	if r != "" {
		task.Receipts = append(task.Receipts, r)
	}
}

// OwnReceipt is the receipt of a request that an agent makes without a key.
func OwnReceipt[T any](agent string, request T) schema.Receipt {
	data, _ := json.Marshal(request) // it has only texts and numbers
	return schema.NewReceipt(agent+"\x00"+string(data), data)
}

// StillToDo lists, for each receipt, the unfinished task that was filed with it within a day, or "".
func (c *Change) StillToDo(receipts ...schema.Receipt) []string {
	return c.FiledWith(receipts, func(e view.Entry) bool { return e.Unfinished() && c.Now.Sub(e.CreatedAt) < 24*time.Hour })
}

// FiledWith lists, for each receipt, the latest task of the call's project that has it and passes a test, or "".
func (c *Change) FiledWith(receipts []schema.Receipt, test func(view.Entry) bool) []string {
	position := map[schema.Receipt]int{}
	var terms []index.Term
	for i, r := range receipts {
		position[r], terms = i, append(terms, index.FiledWith(r))
	}
	ids := make([]string, len(receipts))
	for _, e := range c.Candidates(1, terms...) {
		i, ok := position[e.Receipt]
		if !ok || e.Project != c.Project || !test(e) {
			continue
		}
		if other, found := c.Entry(ids[i]); !found || schema.ByAge(e.Task, other.Task) > 0 {
			ids[i] = e.ID
		}
	}
	return ids
}

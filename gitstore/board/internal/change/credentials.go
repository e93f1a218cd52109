package change

import (
	"cmp"

	"baton/gitstore/board/internal/answer"
	"baton/schema"
)

// What is committed is there for good, so nothing is staged that brings a credential, unless a person allows it.

func (c *Change) put(task *schema.Task) error {
	return cmp.Or(c.checkCredentials(task), c.tx.Put(task))
}

// PutMemory stages a memory, new or changed.
func (c *Change) PutMemory(m *schema.Memory) error {
	return cmp.Or(c.checkTexts(m, m.ID), c.tx.PutMemory(m))
}

// PutDeletion stages the log file of a deletion.
func (c *Change) PutDeletion(d *schema.Deletion) error {
	return cmp.Or(c.checkTexts(d, d.ID), c.tx.LogDeletion(d))
}

func (c *Change) checkCredentials(task *schema.Task) error { return c.checkTexts(task, task.ID) }

// checkTexts passes over the credentials that the task or memory with that id has already.
func (c *Change) checkTexts(r schema.Record, id string) error {
	if c.AllowSecret {
		return nil
	}
	had := func(credential string) bool {
		e, _ := c.Entry(id)
		old := cmp.Or(e.Task, c.Snap.Memory(id).Subject())
		return old != nil && schema.Has(old, credential)
	}
	for key, text := range schema.Texts(r) {
		if kind := schema.Credential(*text, c.Now, had); kind != "" {
			return answer.Credential(cmp.Or(map[string]string{"notes": "note", "reason": "note"}[key], key), kind)
		}
	}
	return nil
}

// StartFromText has the file of a new task or memory keep what a text, unless that is "", has besides the fields.
func (c *Change) StartFromText(id, text string) error {
	if kind := schema.Credential(text, c.Now, nil); kind != "" && !c.AllowSecret {
		return answer.Credential("file", kind)
	} else if text == "" {
		return nil
	}
	return c.tx.StartFromText(id, []byte(text))
}

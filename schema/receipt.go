package schema

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"
)

// NewReceipt returns the receipt for a request made under an idempotency key.
func NewReceipt(key string, request []byte) Receipt {
	k, r := sha256.Sum256([]byte(key)), sha256.Sum256(request)
	return Receipt(hex.EncodeToString(k[:8]) + "." + hex.EncodeToString(r[:4]))
}

// KeyHash returns the part of r that stands for the idempotency key.
func (r Receipt) KeyHash() string {
	key, _, _ := strings.Cut(string(r), ".")
	return key
}

// SameRequest reports whether r and o are for one request, as those of a plan's tasks are.
func (r Receipt) SameRequest(o Receipt) bool {
	_, ours, _ := strings.Cut(string(r), ".")
	_, theirs, _ := strings.Cut(string(o), ".")
	return r != "" && ours == theirs
}

// SameKey reports whether r and o are for one key. An empty receipt is for none.
func (r Receipt) SameKey(o Receipt) bool {
	return r != "" && r.KeyHash() == o.KeyHash()
}

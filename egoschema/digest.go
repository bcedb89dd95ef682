package egoschema

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
)

// Digest is a short fingerprint of a value that can be written as JSON.
func Digest(value any) string {
	hash := sha256.New()
	_ = json.NewEncoder(hash).Encode(value) // a hash takes any bytes
	return fmt.Sprintf("%.6x", hash.Sum(nil))
}

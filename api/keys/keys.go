// Package keys makes, finds and revokes API keys. Each is kept under the key's SHA-256, in a file or in a cluster's
// database, so any process may change them at any time, and a running server sees the change at its next request.
package keys

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"time"

	"github.com/recap/recap"
	"github.com/recap/recap/library"
)

// Prefix starts every key, so that one can be recognised in text.
const Prefix = "recap_"

const (
	idLength  = 12
	extension = ".json"
)

// Key describes an API key. It does not hold the secret.
type Key struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	library.Rights
	Created time.Time `json:"created"`

	file string
}

// Store is the keys of one library.
type Store struct{ shelf shelf }

// shelf keeps small files. The error for a missing one matches fs.ErrNotExist.
type shelf interface {
	// Used reports whether it has ever had a file.
	Used() (bool, error)
	Names() ([]string, error)
	Get(name string) ([]byte, error)
	Put(name string, content []byte) error
	Delete(name string) error
}

// In returns the keys of the library in a data folder.
func In(data string) Store { return Store{folder(filepath.Join(data, "keys"))} }

// Of returns the keys of a cluster's library.
func Of(lib *library.Library) Store { return Store{lib.KeyShelf()} }

// files gives the zero Store a shelf that has nothing.
func (s Store) files() shelf { return cmp.Or(s.shelf, shelf(folder(""))) }

// Dir is the folder that holds the keys, and empty in a cluster.
func (s Store) Dir() string {
	dir, _ := s.shelf.(folder)
	return string(dir)
}

// InUse reports whether a key was ever made. It stays true when the last is revoked, which must not open a server.
func (s Store) InUse() (bool, error) { return s.files().Used() }

// Create makes a key. Its secret cannot be had again.
func (s Store) Create(name string, rights library.Rights) (key Key, secret string, err error) {
	if err := library.CheckCollection(rights.Collection); err != nil {
		return key, "", err
	}
	secret = Prefix + rand.Text()
	file := fileOf(secret)
	key = Key{ID: file[:idLength], Name: recap.Printable(name), Rights: rights, Created: time.Now().Truncate(time.Second)}
	content, err := json.Marshal(key)
	if err == nil {
		err = s.shelf.Put(file, content)
	}
	return key, secret, unusable(err)
}

// Find returns the key that has a secret. The error is Unauthorized if there is none.
func (s Store) Find(secret string) (Key, error) {
	key, err := s.read(fileOf(secret))
	if errors.Is(err, fs.ErrNotExist) {
		return key, recap.Errorf(recap.Unauthorized, "the key is not known, or was revoked").Fix("recap key create makes one on the server's machine")
	}
	return key, unusable(err)
}

// List returns the keys, the oldest first.
func (s Store) List() ([]Key, error) {
	names, err := s.files().Names()
	if err != nil {
		return nil, unusable(err)
	}
	var all []Key
	for _, name := range names {
		switch key, err := s.read(name); {
		case err == nil:
			all = append(all, key)
		case !errors.Is(err, fs.ErrNotExist): // or it has been revoked
			return nil, unusable(err)
		}
	}
	slices.SortStableFunc(all, func(a, b Key) int { return a.Created.Compare(b.Created) })
	return all, nil
}

// Revoke deletes the key with an id, name or secret. The errors include NotFound and Ambiguous.
func (s Store) Revoke(which string) (Key, error) {
	all, err := s.List()
	found := slices.DeleteFunc(all, func(key Key) bool {
		return which == "" || key.ID != which && key.Name != which && key.file != fileOf(which)
	})
	switch {
	case err != nil:
		return Key{}, err
	case len(found) == 0:
		return Key{}, recap.Errorf(recap.NotFound, "there is no such key").Fix("recap key list shows their ids")
	case len(found) > 1:
		return Key{}, recap.Errorf(recap.Ambiguous, "%d keys are named %q", len(found), which).Fix("use an id from recap key list")
	}
	return found[0], unusable(s.shelf.Delete(found[0].file))
}

// CopyTo gives another library these keys. One that it has revoked stays so, and if all of these are, it is InUse too.
func (s Store) CopyTo(other Store) error {
	all, err := s.List()
	if used, _ := s.InUse(); err == nil && used && len(all) == 0 { // List has met any error
		const mark = "revoked"
		return cmp.Or(other.shelf.Put(mark, nil), other.shelf.Delete(mark))
	}
	for _, key := range all {
		content, _ := json.Marshal(key) // it was read as JSON
		err = cmp.Or(err, other.shelf.Put(key.file, content))
	}
	return err
}

func (s Store) read(file string) (Key, error) {
	key := Key{file: file}
	content, err := s.files().Get(file)
	if err != nil {
		return key, err
	}
	if err := json.Unmarshal(content, &key); err != nil {
		return key, &fs.PathError{Op: "read", Path: filepath.Join(s.Dir(), file), Err: err}
	}
	return key, nil
}

// fileOf needs no salt and no slow hash, since a secret is 128 random bits.
func fileOf(secret string) string {
	sum := sha256.Sum256([]byte(secret))
	return hex.EncodeToString(sum[:]) + extension
}

func unusable(err error) error {
	if _, known := errors.AsType[*recap.Error](err); known || err == nil {
		return err
	}
	return recap.Errorf(recap.Unavailable, "the keys cannot be read or written").
		Fix("check the permissions and free space of the keys folder, and delete a damaged file in it").Wrap(err)
}

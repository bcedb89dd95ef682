package main

import (
	"cmp"
	"context"
	"time"

	"github.com/recap/recap/api/keys"
	"github.com/recap/recap/library"
)

type keyCommand struct {
	Create keyCreateCommand `cmd:"" aliases:"add" help:"Make an API key and print it, once. With --collection, it is confined to that collection."`
	List   keyListCommand   `cmd:"" help:"List the API keys."`
	Revoke keyRevokeCommand `cmd:"" aliases:"rm" help:"Revoke an API key. A running server refuses it from then on."`
}

type keyCreateCommand struct {
	Name     string `arg:"" optional:"" help:"What the key is for."`
	ReadOnly bool   `help:"Let it read, search and ask, but change nothing."`
}

func (c *keyCreateCommand) Run(ctx context.Context, s *session) error {
	store, err := s.keys(ctx)
	if err != nil {
		return err
	}
	key, secret, err := store.Create(c.Name, library.Rights{ReadOnly: c.ReadOnly, Collection: s.Collection})
	if err != nil {
		return err
	}
	if s.JSON {
		return printJSON(s.console, struct {
			keys.Key
			Secret string `json:"key"`
		}{key, secret})
	}
	s.console.note("Made the " + access(key) + " key " + key.ID + " for " + reach(key) + ". It is shown only now. This library's server needs a key from now on.")
	return s.console.print(secret + "\n")
}

type keyListCommand struct{}

func (*keyListCommand) Run(ctx context.Context, s *session) error {
	store, err := s.keys(ctx)
	if err != nil {
		return err
	}
	all, err := store.List()
	switch {
	case err != nil:
		return err
	case s.JSON:
		return printJSON(s.console, all...)
	case len(all) == 0:
		s.console.note("There are no keys. Make one with recap key create.")
		return nil
	}
	rows := [][]string{{"ID", "ACCESS", "TO", "CREATED", "NAME"}}
	for _, key := range all {
		rows = append(rows, []string{key.ID, access(key), reach(key), key.Created.Local().Format(time.DateOnly), cmp.Or(key.Name, "-")})
	}
	return s.console.print(table(rows...))
}

type keyRevokeCommand struct {
	Key string `arg:"" help:"Its id, its name or the key itself."`
}

func (c *keyRevokeCommand) Run(ctx context.Context, s *session) error {
	store, err := s.keys(ctx)
	if err != nil {
		return err
	}
	key, err := store.Revoke(c.Key)
	if err != nil {
		return err
	}
	s.console.note("Revoked " + key.ID)
	left, err := store.List()
	if err == nil && len(left) == 0 {
		s.console.note("No key is left, so " + keysLeft(store))
	}
	return err
}

func keysLeft(store keys.Store) string {
	const fix = "the server refuses everyone. Make one with recap key create"
	if store.Dir() == "" {
		return fix + "."
	}
	return fix + ", or delete " + store.Dir() + " to serve this machine without keys."
}

func access(key keys.Key) string {
	if key.ReadOnly {
		return "read-only"
	}
	return "full"
}

func reach(key keys.Key) string {
	if key.Collection == "" {
		return "every collection"
	}
	return "the collection " + key.Collection
}

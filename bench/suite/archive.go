package main

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"math"
	"os"
	"strings"

	"github.com/recap/recap/bench/archive"
	"github.com/recap/recap/catalog"
	"github.com/recap/recap/models"
	"github.com/recap/recap/models/hub"
)

// archive makes a large library, with its index and the exact results of the seed's queries.
func (s *suite) archive(ctx context.Context, share float64) (string, error) {
	hours := int(math.Ceil(float64(s.Hours)*share - 1e-6))
	dir, err := s.cached(ctx, fmt.Sprint("hours-", hours), func(ctx context.Context, dir string) error {
		seed, err := s.seed(ctx)
		if err != nil {
			return err
		}
		return withCatalog(ctx, dir, func(to *catalog.Catalog) error { return archive.Write(ctx, dir, to, seed, hours) })
	})
	if err != nil || !s.Prepare {
		return dir, err
	}
	_, err = s.truth(ctx, dir)
	return dir, errors.Join(err, quietly(s.command(ctx, dir, "list")))
}

func withCatalog(ctx context.Context, dir string, use func(*catalog.Catalog) error) error {
	open, err := catalog.Open(ctx, dir)
	if err != nil {
		return err
	}
	return errors.Join(use(open), open.Close())
}

// remembered is cached for a value.
func remembered[T any](ctx context.Context, s *suite, name string, compute func() (T, error)) (value T, err error) {
	path, err := s.cached(ctx, name+".gob", func(_ context.Context, path string) error {
		var data bytes.Buffer
		value, err := compute()
		return errors.Join(err, gob.NewEncoder(&data).Encode(value), os.WriteFile(path, data.Bytes(), 0o600))
	})
	if err != nil {
		return value, err
	}
	data, err := os.ReadFile(path)
	return value, errors.Join(err, gob.NewDecoder(bytes.NewReader(data)).Decode(&value))
}

func (s *suite) seed(ctx context.Context) (archive.Seed, error) {
	return remembered(ctx, s, "seed", func() (seed archive.Seed, err error) {
		dir, err := s.cached(ctx, "seed", func(ctx context.Context, dir string) error {
			footage, err := s.footage(ctx)
			return errors.Join(err, quietly(s.command(ctx, dir, "add", footage)))
		})
		lines, errLines := readLines(s.Lines)
		queries, errQueries := s.queries()
		if err := errors.Join(err, errLines, errQueries); err != nil {
			return seed, err
		}
		set := models.New(models.Config{Hub: hub.FromEnv(), Runtime: s.Runtime})
		defer set.Close()
		err = withCatalog(ctx, dir, func(from *catalog.Catalog) (err error) {
			seed, err = archive.Gather(ctx, from, set, lines, queries)
			return err
		})
		return seed, err
	})
}

func (s *suite) queries() ([]string, error) {
	if s.Queries != "" {
		return readLines(s.Queries)
	}
	var queries []string
	for i := range 100 {
		queries = append(queries, phrase(i))
	}
	return queries, nil
}

// phrase differs for each of 1,000 numbers, so that no cache has met it.
func phrase(number int) string {
	kinds := strings.Fields("red small white old dark bright wooden blue large green")
	things := strings.Fields("boat house person dog ticket moon table car jacket screen")
	places := strings.Fields("water kitchen street lawn gate sky door stage farm window")
	return fmt.Sprintf("a %s %s near the %s", kinds[(number+number/10)%10], things[number%10], places[(number*3+number/100)%10])
}

func readLines(path string) ([]string, error) {
	if path == "" {
		return nil, nil
	}
	data, err := os.ReadFile(path)
	return strings.FieldsFunc(string(data), func(r rune) bool { return r == '\n' || r == '\r' }), err
}

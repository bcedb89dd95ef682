package main

import (
	"context"
	"log/slog"
	"math"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/recap/recap"
	"github.com/recap/recap/api"
	"github.com/recap/recap/api/keys"
)

// drainTime is how long requests may take to finish once the server is told to stop.
const drainTime = 10 * time.Second

type serveCommand struct {
	Listen    string     `default:"127.0.0.1:8080" placeholder:"HOST:PORT" help:"The default is ${default}; port 0 picks a free one. Off loopback, an API key is required."`
	AllowHost []string   `placeholder:"NAME" help:"Further host names to answer to, such as a proxy's. An API key is then required."`
	Rate      float64    `placeholder:"N" help:"Requests a second for each key or address. The default is 200, and no limit on a server without keys."`
	MaxUpload byteSize   `placeholder:"SIZE" help:"The largest request, such as 500MB. The default is 100GB."`
	Queue     uint16     `placeholder:"N" help:"How many searches, and how many questions, may wait before the reply is 503. The default is 32."`
	LogLevel  slog.Level `default:"info" placeholder:"LEVEL" help:"debug, info, warn or error. The default is ${default}."`
}

// Validate is called by kong.
func (c *serveCommand) Validate() error {
	const most = 1e9
	if !(c.Rate >= 0 && c.Rate <= most) {
		return recap.Errorf(recap.Invalid, "--rate must be a number of requests a second, up to %g", most)
	}
	return nil
}

func (c *serveCommand) Run(ctx context.Context, s *session) error {
	reach := api.Reach{Listen: c.Listen, Hosts: c.AllowHost}
	store, err := s.keys(ctx)
	if err != nil {
		return err
	}
	if err := checkReach(s, store, reach); err != nil {
		return err
	}
	if err := s.folder.Reserve(); err != nil {
		return err
	}
	listener, err := reach.Open()
	if err != nil {
		return err
	}
	defer listener.Close()
	lib, err := s.own(ctx)
	if err != nil {
		return err
	}
	if err := s.start(ctx, lib); err != nil {
		return err
	}
	s.console.note("Listening on http://" + listener.Addr().String())
	handler := api.NewHandler(lib, api.Config{
		Settings: s.settings(), LLM: s.answering(), Log: s.log, Keys: store, Reach: reach, Rate: c.Rate, MaxUpload: int64(c.MaxUpload),
	})
	return api.Serve(ctx, listener, handler, drainTime, s.log)
}

// checkReach refuses to serve other machines without a key.
func checkReach(s *session, store keys.Store, reach api.Reach) error {
	if err := reach.Check(); err != nil {
		return err
	}
	all, err := store.List()
	if err != nil {
		return err
	}
	switch used, err := store.InUse(); {
	case err != nil:
		return err
	case len(all) == 0 && reach.Exposed():
		return recap.Errorf(recap.Invalid, "the server could be reached from other machines, and the library has no keys").
			Fix("make an API key with recap key create, or listen on 127.0.0.1 without --allow-host")
	case len(all) == 0 && used:
		s.console.warn("every key was revoked, so " + keysLeft(store))
	case reach.OffLoopback():
		s.console.warn("keys and videos travel unencrypted; on a network that you do not trust, put an HTTPS proxy in front")
	}
	return nil
}

// byteSize is a number of bytes, written like 500MB.
type byteSize int64

func (b *byteSize) UnmarshalText(text []byte) error {
	size, err := humanize.ParseBytes(string(text))
	if err != nil {
		return recap.Errorf(recap.Invalid, "%q is not a size like 500MB", text)
	}
	*b = byteSize(min(size, math.MaxInt64))
	return nil
}

package qdrant

import (
	"net"
	"net/url"
	"strconv"
	"strings"

	"github.com/recap/recap"
	"github.com/recap/recap/internal/egress"
)

// Qdrant's own ports. Its guides give the first, so that is taken to mean the second.
const restPort, grpcPort = "6333", "6334"

// Config says where a Qdrant server is.
type Config struct {
	URL       string `json:"url"`
	Key       string `json:"key"`
	Cleartext bool   `json:"cleartext"` // the key may go to another machine without TLS
}

// address returns the scheme, host and port of the server's gRPC service.
func (c Config) address() (*url.URL, error) {
	text := strings.TrimSpace(c.URL)
	if !strings.Contains(text, "://") {
		text = "http://" + text
	}
	u, err := url.Parse(text)
	if err != nil || !namesOnlyAServer(u) { // the text is not repeated, since it may hold a key
		return nil, recap.Errorf(recap.Invalid, "--qdrant is not an address like http://localhost:6334 or https://host:6334").
			Fix("give only the scheme, host and port, and put any key in RECAP_QDRANT_KEY")
	}
	if strings.ContainsFunc(c.Key, func(r rune) bool { return r < ' ' || r > '~' }) {
		return nil, recap.Errorf(recap.Invalid, "RECAP_QDRANT_KEY holds a character that cannot be sent").Fix("use printable ASCII, on one line")
	}
	if c.Key != "" && u.Scheme == "http" && !c.Cleartext && !egress.IsLoopback(u.Hostname()) {
		return nil, recap.Errorf(recap.Invalid, "Qdrant's key would travel to %s unencrypted", u.Hostname()).
			Fix("use https, or on a network that you trust give --qdrant-cleartext")
	}
	port := u.Port()
	if port == "" || port == restPort {
		port = grpcPort
	}
	return &url.URL{Scheme: u.Scheme, Host: net.JoinHostPort(u.Hostname(), port)}, nil
}

func namesOnlyAServer(u *url.URL) bool {
	_, err := strconv.ParseUint("0"+u.Port(), 10, 16)
	return err == nil && (u.Scheme == "http" || u.Scheme == "https") && u.Hostname() != "" &&
		u.User == nil && u.RawQuery == "" && strings.Trim(u.Path, "/") == ""
}

package api

import (
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/recap/recap"
	"github.com/recap/recap/internal/egress"
)

// Reach says where a server is called from. The zero value is this machine only.
type Reach struct {
	Listen string   // HOST:PORT
	Hosts  []string // further names that it answers to, such as a proxy's; "*" is any
}

// Exposed reports whether other machines can reach the server, directly or through a proxy.
func (r Reach) Exposed() bool {
	return r.OffLoopback() || slices.ContainsFunc(r.Hosts, func(host string) bool { return !egress.IsLoopback(hostName(host)) })
}

// OffLoopback reports whether the address is open to other machines.
func (r Reach) OffLoopback() bool { return r.Listen != "" && !egress.IsLoopback(hostName(r.Listen)) }

// Check reports an address or a name that is malformed.
func (r Reach) Check() error {
	if _, _, err := net.SplitHostPort(r.Listen); err != nil {
		return recap.Errorf(recap.Invalid, "%q is not an address", r.Listen).Fix("write it like 127.0.0.1:8080")
	}
	for _, host := range r.Hosts {
		if host != "*" && (hostName(host) == "" || strings.ContainsAny(host, "/* ")) {
			return recap.Errorf(recap.Invalid, "%q is not a host name", host).Fix("write it like videos.example.com")
		}
	}
	return nil
}

// Open listens on the address.
func (r Reach) Open() (net.Listener, error) {
	listener, err := net.Listen("tcp", r.Listen)
	if err != nil {
		return nil, recap.Errorf(recap.Unavailable, "cannot listen on %s", r.Listen).Fix("choose another port with --listen").Wrap(err)
	}
	return listener, nil
}

// answersTo returns the test of a request's host. Off loopback any IP address passes: no page can rebind one.
func (r Reach) answersTo() func(host string) bool {
	names, open := slices.Clone(r.Hosts), r.OffLoopback()
	if machine, err := os.Hostname(); open && err == nil {
		names = append(names, r.Listen, machine, machine+".local")
	}
	return func(host string) bool {
		host = hostName(host)
		_, notIP := netip.ParseAddr(host)
		listed := slices.ContainsFunc(names, func(name string) bool { return name == "*" || hostName(name) == host })
		return host != "" && (egress.IsLoopback(host) || listed || open && notIP == nil)
	}
}

func hostName(address string) string {
	return strings.TrimSuffix(strings.ToLower((&url.URL{Host: address}).Hostname()), ".")
}

// guard keeps web pages out: those that point their own domain at this machine, and those of other origins.
func (h *handler) guard() echo.MiddlewareFunc {
	answersTo, origins := h.Reach.answersTo(), http.NewCrossOriginProtection()
	return check(func(c echo.Context) error {
		request, header := c.Request(), c.Response().Header()
		header.Set(echo.HeaderXContentTypeOptions, "nosniff")
		header.Set(echo.HeaderXFrameOptions, "DENY")
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		if !answersTo(request.Host) {
			return recap.Errorf(recap.Forbidden, "this server does not answer to that host name").
				Fix("call it by its address, or give recap serve the name with --allow-host")
		}
		// Reads are held to the rule for writes, since a page on another port of this host has the cookie sent too.
		asWrite := http.Request{Method: http.MethodPost, Host: request.Host, Header: request.Header}
		if !followsLink(request) && origins.Check(&asWrite) != nil {
			return recap.Errorf(recap.Forbidden, "pages from another origin may not send requests here")
		}
		return nil
	})
}

// followsLink reports whether a browser shows the reply as a page of its own, where the page that led to it has no say.
func followsLink(request *http.Request) bool {
	return request.Method == http.MethodGet && request.Header.Get("Sec-Fetch-Dest") == "document"
}

// check makes middleware of a test that a request must pass.
func check(pass func(echo.Context) error) echo.MiddlewareFunc {
	return func(next echo.HandlerFunc) echo.HandlerFunc {
		return func(c echo.Context) error {
			if err := pass(c); err != nil {
				return err
			}
			return next(c)
		}
	}
}

// allowModels refuses a public caller's choice of a model or endpoint, which could name any folder or host.
func (h *handler) allowModels(chosen bool) error {
	if chosen && !h.Private {
		return recap.Errorf(recap.Forbidden, "models and endpoints cannot be chosen over HTTP").
			Fix("give them to recap serve, or use the command line on its machine")
	}
	return nil
}

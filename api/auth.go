package api

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/labstack/echo/v4"

	"github.com/recap/recap"
	"github.com/recap/recap/library"
)

const (
	sessionPath   = "/api/v1/session"
	sessionCookie = "recap_session"
	sessionLife   = 30 * 24 * time.Hour
	// keyField holds the id of the caller's key in an echo.Context, and names it in the log.
	keyField = "key"
	// recheckInterval is how long a stream may outlive its key.
	recheckInterval = time.Second
)

// keysRequired is true if that cannot be told.
func (h *handler) keysRequired() bool {
	required, err := h.wantsKey(http.MethodGet, sessionPath)
	return required || err != nil
}

// wantsKey reports whether a request must bring a key.
func (h *handler) wantsKey(method, path string) (bool, error) {
	switch {
	case needsNoKey(method, path):
		return false, nil
	case h.Reach.Exposed():
		return true, nil
	}
	return h.Keys.InUse()
}

// needsNoKey reports whether a route holds nothing of the library.
func needsNoKey(method, path string) bool {
	return slices.Contains([]string{"/", "/docs", "/openapi.json", healthPath}, path) || strings.HasPrefix(path, "/assets/") ||
		path == sessionPath && method != http.MethodGet
}

// authenticate puts the caller's rights in the request's context. Where no key is required, any is ignored: many
// clients must send one.
func (h *handler) authenticate(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		request := c.Request()
		ctx, cancel := context.WithCancelCause(request.Context())
		defer cancel(nil)
		var rights library.Rights
		wanted, err := h.wantsKey(request.Method, request.URL.Path)
		if err != nil {
			return err
		}
		if wanted {
			secret := secretOf(request)
			if secret == "" {
				return h.refuse(c, recap.Errorf(recap.Unauthorized, "this server needs an API key").
					Fix("send the header Authorization: Bearer KEY, or set RECAP_KEY for the recap command"))
			}
			key, err := h.Keys.Find(secret)
			if err != nil {
				return h.refuse(c, err)
			}
			rights = key.Rights
			c.Set(keyField, key.ID)
			c.Response().Header().Set(echo.HeaderVary, "Authorization, Cookie")
			go h.endOnRevocation(ctx, cancel, secret)
		}
		if err := h.limitRate(c); err != nil {
			return err
		}
		c.SetRequest(request.WithContext(library.WithRights(ctx, rights)))
		return next(c)
	}
}

// refuse counts a request without a good key against its address.
func (h *handler) refuse(c echo.Context, reason error) error {
	if err := h.limitRate(c); err != nil {
		return err
	}
	return reason
}

func secretOf(request *http.Request) string {
	if scheme, secret, _ := strings.Cut(request.Header.Get(echo.HeaderAuthorization), " "); strings.EqualFold(scheme, "Bearer") {
		return strings.TrimSpace(secret)
	}
	if cookie, err := request.Cookie(sessionCookie); err == nil {
		return cookie.Value
	}
	return ""
}

func (h *handler) endOnRevocation(ctx context.Context, end context.CancelCauseFunc, secret string) {
	for tick := time.Tick(recheckInterval); ; {
		select {
		case <-ctx.Done():
			return
		case <-tick:
			if _, err := h.Keys.Find(secret); err != nil && recap.AsError(err).Code == recap.Unauthorized {
				end(err)
			}
		}
	}
}

// Session says what the caller may do.
type Session struct {
	library.Rights
	KeysRequired bool `json:"keys_required"`
}

// SignIn is a key to keep in a browser's cookie.
type SignIn struct {
	Key string `json:"key"`
}

type signInParams struct {
	Scheme string `header:"X-Forwarded-Proto" hidden:"true"`
	Body   SignIn
}

type signedIn struct {
	Cookie http.Cookie `header:"Set-Cookie"`
	Body   Session
}

type signedOut struct {
	Cookie http.Cookie `header:"Set-Cookie"`
}

func (h *handler) sessionRoutes() {
	route(h, huma.Operation{OperationID: "get-session", Method: http.MethodGet, Path: sessionPath, Summary: "Get the caller's rights"}, h.session)
	route(h, huma.Operation{OperationID: "sign-in", Method: http.MethodPost, Path: sessionPath, Summary: "Keep a key in a cookie"}, h.signIn)
	route(h, huma.Operation{OperationID: "sign-out", Method: http.MethodDelete, Path: sessionPath, Summary: "Delete that cookie"}, signOut)
}

func (h *handler) session(ctx context.Context, _ *struct{}) (*body[Session], error) {
	rights, _ := library.RightsOf(ctx)
	return reply(Session{rights, h.keysRequired()}, nil)
}

func (h *handler) signIn(_ context.Context, in *signInParams) (*signedIn, error) {
	secret := strings.TrimSpace(in.Body.Key)
	key, err := h.Keys.Find(secret)
	cookie := newCookie(secret, int(sessionLife.Seconds()))
	cookie.Secure = in.Scheme == "https"
	return &signedIn{cookie, Session{key.Rights, true}}, err
}

func signOut(context.Context, *struct{}) (*signedOut, error) {
	return &signedOut{newCookie("", -1)}, nil
}

func newCookie(secret string, maxAge int) http.Cookie {
	return http.Cookie{Name: sessionCookie, Value: secret, Path: "/", MaxAge: maxAge, HttpOnly: true, SameSite: http.SameSiteStrictMode}
}

// describeKeys says in the OpenAPI document which operations take a key.
func describeKeys(api *huma.OpenAPI) {
	api.Components.SecuritySchemes = map[string]*huma.SecurityScheme{
		"key": {Type: "http", Scheme: "bearer", Description: "From `recap key create`. A server on loopback that has no keys needs none."},
	}
	api.OnAddOperation = append(api.OnAddOperation, func(_ *huma.OpenAPI, op *huma.Operation) {
		if !needsNoKey(op.Method, op.Path) {
			op.Security = []map[string][]string{{"key": {}}, {}}
		}
	})
}

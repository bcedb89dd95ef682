package catalog

import (
	"context"
	"database/sql"
)

// CheckFormat refuses a catalog from a newer version, for a reader that does not Open it. An older one stays as it is.
func CheckFormat(ctx context.Context, conn *sql.Conn) error {
	_, err := Tx{Rows: Rows{conn}, run: conn}.format(ctx)
	return err
}

package api

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"time"

	"github.com/recap/recap"
)

// cursorFormat writes when a video was added, in Unix milliseconds, and its id. That is a place in the list, and
// outlives the video.
const cursorFormat = "%d-%s"

// page lists up to limit of the videos that follow a cursor. A limit of 0 takes all, and no cursor is the start.
func (h *handler) page(ctx context.Context, scope recap.Scope, cursor string, limit int) (Videos, error) {
	var last recap.Video
	if cursor != "" {
		var added int64
		if _, err := fmt.Sscanf(cursor, cursorFormat, &added, &last.ID); err != nil {
			return Videos{}, recap.Errorf(recap.Invalid, "after is not a place in the list").Fix("give the last page's next")
		}
		last.Added = time.UnixMilli(added)
	}
	limit = min(cmp.Or(limit, math.MaxInt), math.MaxInt-1)
	videos, err := h.library.Page(ctx, scope, last, limit+1)
	if err != nil || len(videos) <= limit {
		return Videos{Videos: videos}, err
	}
	last = videos[limit-1]
	return Videos{Videos: videos[:limit], Next: fmt.Sprintf(cursorFormat, last.Added.UnixMilli(), last.ID)}, nil
}

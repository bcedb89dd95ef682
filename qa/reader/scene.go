package reader

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/recap/recap"
	"github.com/recap/recap/index"
	"github.com/recap/recap/qa"
	"github.com/recap/recap/qa/intent"
)

const (
	sceneHits   = 3
	sceneReach  = 12 // seconds around its best frame in which a scene has its others
	sceneFrames = 4
)

// scene is the moment that a question is most likely about.
type scene struct {
	recap.Hit
	hits     []recap.Hit     // its own, then the next best
	frames   []qa.Frame      // the one that is most like the question first
	captions []recap.Caption // what is seen, said and written in it
	seen     string          // the caption of its best frame, if that has one
	// margin is how much better than chance it matches the question, as a cosine of picture to text.
	margin float64
}

func (s scene) present() bool { return s.Video != "" && s.margin > 0 }

// sure is the probability that it is the right moment.
func (s scene) sure() float64 { return 0.9 * logistic(40*s.margin) }

func logistic(x float64) float64 { return 1 / (1 + math.Exp(-x)) }

// locate finds the scene. It has no video if nothing matches at all.
func (q *inquiry) locate(ctx context.Context) (s scene, err error) {
	given := q.earlier != nil && len(intent.Particulars(q.Anchor)) == 0 || q.Range != nil && q.within.Length() <= index.MaxHitSeconds
	switch {
	case given && q.earlier != nil:
		s.hits = []recap.Hit{*q.earlier}
	case given:
		s.hits = []recap.Hit{q.moment(q.within)}
	default:
		s.hits, err = q.search(ctx, q.Text, sceneHits)
	}
	if len(s.hits) == 0 && len(q.particulars) == 0 {
		middle := recap.Span{Start: q.whole().Middle(), End: q.whole().Middle()}
		s.hits = []recap.Hit{q.moment(widened(middle, recap.ClipSeconds/2).Within(q.whole()))}
	}
	if err != nil || len(s.hits) == 0 {
		return s, err
	}
	s.Hit = s.hits[0]
	cosine, err := q.survey(ctx, &s)
	if s.margin = q.margin(s, cosine); given || len(q.particulars) == 0 {
		s.margin = max(s.margin, benefitOfDoubt)
	}
	if next := q.beside(s.Hit); err == nil && q.Side != intent.During && next.Length() > 0 {
		s.Caption = recap.Caption{Level: recap.Frame, Span: next}
		_, err = q.survey(ctx, &s)
	}
	return s, err
}

func (q *inquiry) moment(span recap.Span) recap.Hit {
	return recap.Hit{Video: q.videos[0].ID, Caption: recap.Caption{Level: recap.Frame, Span: span}, Score: 1}
}

// beside is the clip's length of video on the question's side of a hit.
func (q *inquiry) beside(hit recap.Hit) recap.Span {
	if q.Side == intent.Before {
		return recap.Span{Start: max(0, hit.Start-recap.ClipSeconds), End: hit.Start}
	}
	video := q.videos[slices.IndexFunc(q.videos, func(video recap.Video) bool { return video.ID == hit.Video })]
	return recap.Span{Start: hit.End, End: min(hit.End+recap.ClipSeconds, video.Duration)}
}

// survey fills in the frames and captions of a scene's range, and returns its best frame's cosine to the question.
func (q *inquiry) survey(ctx context.Context, s *scene) (float64, error) {
	var err error
	if s.captions, err = q.source.Captions(ctx, s.Video, s.Span, recap.Clip, recap.Speech, recap.Text); err != nil {
		return 0, err
	}
	frames, err := q.source.Frames(ctx, s.Video, widened(s.Span, sceneReach))
	if s.frames, s.seen = nil, ""; err != nil || len(frames) == 0 {
		return 0, err
	}
	asked, err := q.set.EmbedFrameQuery(ctx, frames[0].Model, q.Text)
	if err != nil {
		return 0, err
	}
	cosineAt := map[float64]float64{}
	for _, frame := range frames {
		cosineAt[frame.Time] = recap.Cosine(frame.Vector, asked)
	}
	slices.SortStableFunc(frames, func(a, b qa.Frame) int { return cmp.Compare(cosineAt[b.Time], cosineAt[a.Time]) })
	inside := func(frame qa.Frame) bool { return frame.Overlaps(s.Span) }
	best := slices.IndexFunc(frames, inside)
	if best < 0 {
		return 0, nil
	}
	s.frames, s.seen = []qa.Frame{frames[best]}, captionOf(frames[best], frames, s.captions)
	for i, frame := range frames {
		near := q.Side == intent.During && q.Range == nil && math.Abs(frame.Time-frames[best].Time) < sceneReach
		if i != best && len(s.frames) < sceneFrames && (near || inside(frame)) {
			s.frames = append(s.frames, frame)
		}
	}
	return cosineAt[frames[best].Time], nil
}

// captionOf gives the caption of a frame's clip, unless that was written from another shot.
func captionOf(frame qa.Frame, around []qa.Frame, captions []recap.Caption) string {
	const sameShot = 0.8 // the cosine of two frames
	clip := func(frame qa.Frame) int { return int(frame.Time) / recap.ClipSeconds }
	cut := slices.ContainsFunc(around, func(other qa.Frame) bool {
		return other.Captioned && clip(other) == clip(frame) && recap.Cosine(other.Vector, frame.Vector) < sameShot
	})
	for _, caption := range captions {
		if caption.Level == recap.Clip && caption.Start <= frame.Time && frame.Time < caption.End && !cut {
			return caption.Text
		}
	}
	return ""
}

// benefitOfDoubt is the margin of a scene that was named, or that a question with no particulars is asked of.
const benefitOfDoubt = 0.03

// margin compares a scene's match with the best that an unrelated question finds by chance, which grows with the
// number of frames searched and with the detail in the question. Words that its captions share count as well.
func (q *inquiry) margin(s scene, cosine float64) float64 {
	var seconds float64
	for _, video := range q.videos {
		seconds += video.Duration
	}
	frames := min(max(cmp.Or(q.within.Length(), seconds)/3, 1), 400) // more frames only bring more of the same
	chance := 0.01 + 0.009*math.Log(frames) + 0.007*float64(min(len(q.particulars), 3))
	shared := index.Share(q.particulars, recap.Texts(s.captions)...)
	if s.Level != recap.Frame { // text that means the same: a score of 0.5 is an even chance
		cosine = max(cosine, chance+0.2*(s.Score-0.5))
	}
	return cosine + 0.04*shared*shared - chance
}

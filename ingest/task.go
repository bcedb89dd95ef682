package ingest

import (
	"cmp"
	"context"
	"encoding/json"
	"math"
	"slices"

	"github.com/riverqueue/river"

	"github.com/recap/recap"
	"github.com/recap/recap/catalog"
)

// The kinds of task. Their names and inputs are stored, so they are part of the library's format.
const (
	scanTask    catalog.Kind = "scan"    // input: the stages to run
	listenTask  catalog.Kind = "listen"  // decodes the sound, or reads subtitles
	planTask    catalog.Kind = "plan"    // input: the stages to run
	speechTask  catalog.Kind = "speech"  // its windows are a blob; input, for a stream: the time that theirs count from
	textTask    catalog.Kind = "text"    // its sheets are a blob; input: their span
	mergeTask   catalog.Kind = "merge"   // joins on-screen text across batches
	clipTask    catalog.Kind = "clip"    // input: the runs to caption
	aheadTask   catalog.Kind = "ahead"   // a clip task's work, begun during the scan; its result is a blob
	embedTask   catalog.Kind = "embed"   // input: a level
	segmentTask catalog.Kind = "segment" // its number is the segment's
	summaryTask catalog.Kind = "summary"
	finishTask  catalog.Kind = "finish"
)

// Rough costs in seconds, which weigh progress.
const (
	decodeCost      = 0.01 // a second of picture
	soundCost       = 0.001
	frameCost       = 0.05
	captionCost     = 0.35
	windowCost      = 0.7
	sheetCost       = 0.1
	embedCost       = 0.005
	descriptionCost = 1.5
)

// step is how a kind of task runs, and the kinds whose tasks must be done up to its end before it does.
type step struct {
	kind  catalog.Kind
	run   func(*job, context.Context) error
	after []catalog.Kind
}

// steps lists the kinds in the order that an edition's ready tasks are queued.
func steps() []step {
	planned := []catalog.Kind{planTask}
	children := []catalog.Kind{planTask, speechTask, textTask, mergeTask, clipTask}
	return []step{
		{scanTask, (*job).scan, nil},
		{listenTask, (*job).listen, nil},
		{planTask, (*job).plan, []catalog.Kind{scanTask, listenTask}},
		{segmentTask, (*job).segment, children},
		{mergeTask, (*job).merge, []catalog.Kind{planTask, textTask}},
		{speechTask, (*job).transcribe, planned},
		{textTask, (*job).read, []catalog.Kind{planTask, speechTask}},
		{embedTask, (*job).embed, planned},
		{clipTask, (*job).captionUnlessAhead, planned},
		{aheadTask, (*job).captionAhead, nil},
		{summaryTask, (*job).summary, slices.Concat(children, []catalog.Kind{segmentTask})},
		{finishTask, (*job).finish, slices.Concat(children, []catalog.Kind{segmentTask, summaryTask, embedTask, aheadTask})},
	}
}

// always is the span of a task that concerns the whole video, however long that proves to be.
func always() recap.Span { return recap.Span{End: math.MaxFloat64} }

// input encodes a task's input, which is plain data.
func input(value any) []byte {
	data, _ := json.Marshal(value)
	return data
}

// A video longer than this, in seconds, is decoded in a queue of its own, and gives way once this much is scanned.
const longVideo = 30 * 60

// queueFor keeps decoding, which lasts as long as the video is long, from holding up batches or shorter videos.
// In a cluster each precision has queues of its own, so that a video's captions do not depend on who wrote them.
func (p *Pipeline) queueFor(kind catalog.Kind, duration float64, precision string) string {
	queue := string(kind)
	switch {
	case kind != scanTask && kind != listenTask:
		queue = river.QueueDefault
	case duration > longVideo:
		queue = "long_" + queue
	}
	if p.shared != nil {
		queue += "-" + precision
	}
	return queue
}

func (p *Pipeline) queues() map[string]river.QueueConfig {
	batches, decoders, precision := p.window(), 2, ""
	if p.shared != nil { // a job that waited here for a core might have had one elsewhere
		batches, decoders, precision = p.cores, 1, p.own()
	}
	queues := map[string]river.QueueConfig{p.queueFor(clipTask, 0, precision): {MaxWorkers: batches}}
	for _, kind := range []catalog.Kind{scanTask, listenTask} {
		queues[p.queueFor(kind, 0, precision)] = river.QueueConfig{MaxWorkers: max(decoders, p.cores/4)}
		queues[p.queueFor(kind, longVideo+1, precision)] = river.QueueConfig{MaxWorkers: max(1, p.cores/8)}
	}
	return queues
}

// window is how many of an edition's tasks are in the queue at once. It fills the cores while one job commits, and
// being no larger it makes videos take turns.
func (p *Pipeline) window() int { return p.cores + 1 }

// windowOf is window for all the processes that may work on an edition.
func (p *Pipeline) windowOf(edition catalog.Edition) int {
	return cmp.Or(p.workersOf(edition).cores(), p.cores) + 1
}

// add gives an edition more tasks. The caller stores the edition.
func (tx *change) add(ctx context.Context, edition *catalog.Edition, tasks ...catalog.Task) error {
	for _, task := range tasks {
		edition.Work += task.Cost
		if err := tx.PutTask(ctx, edition.ID, task); err != nil {
			return err
		}
	}
	return nil
}

// dropTasks deletes an edition's tasks of a kind.
func (tx *change) dropTasks(ctx context.Context, edition string, kind catalog.Kind) error {
	tasks, err := tx.FirstTasks(ctx, edition, kind, math.MaxInt32)
	for _, task := range tasks {
		err = cmp.Or(err, tx.DeleteTask(ctx, edition, task))
	}
	return err
}

// resume queues an edition's ready tasks, whether or not they were queued before.
func (tx *change) resume(ctx context.Context, id string) error {
	edition, _, err := tx.Edition(ctx, id)
	if err != nil {
		return err
	}
	if err := tx.Unqueue(ctx, id); err != nil {
		return err
	}
	return tx.advance(ctx, edition)
}

// advance fills an edition's window with tasks that are ready. Before Start it leaves that to Start.
func (tx *change) advance(ctx context.Context, edition catalog.Edition) error {
	client := tx.p.queue.Load()
	if client == nil {
		return nil
	}
	queued, err := tx.CountQueued(ctx, edition.ID)
	if err != nil {
		return err
	}
	window := tx.p.windowOf(edition)
	tasks, err := ready(ctx, tx.Rows, edition.ID, window)
	if err != nil {
		return err
	}
	for _, task := range tasks[:min(len(tasks), max(0, window-queued))] {
		task.Queued = true
		if err := tx.PutTask(ctx, edition.ID, task); err != nil {
			return err
		}
		queue := tx.p.queueFor(task.Kind, edition.Duration, precisionOf(edition))
		tx.queues[queue] = true
		args := jobArgs{Video: edition.Video, Edition: edition.ID, Task: task.Kind, Number: task.Number}
		if _, err := client.InsertTx(ctx, tx.SQL, args, &river.InsertOpts{Queue: queue}); err != nil {
			return err
		}
	}
	return nil
}

// ready returns tasks that wait for no other and are not queued, looking at the first few of each kind.
func ready(ctx context.Context, rows catalog.Rows, edition string, few int) ([]catalog.Task, error) {
	first := map[catalog.Kind][]catalog.Task{}
	for _, step := range steps() {
		var err error
		if first[step.kind], err = rows.FirstTasks(ctx, edition, step.kind, few); err != nil {
			return nil, err
		}
	}
	var tasks []catalog.Task
	for _, step := range steps() {
		for _, task := range first[step.kind] {
			blocks := func(kind catalog.Kind) bool { return len(first[kind]) > 0 && first[kind][0].Start < task.End }
			begun := func(ahead catalog.Task) bool { return task.Kind == clipTask && ahead.Start == task.Start }
			if !task.Queued && !slices.ContainsFunc(step.after, blocks) && !slices.ContainsFunc(first[aheadTask], begun) {
				tasks = append(tasks, task)
			}
		}
	}
	return tasks, nil
}

// pending reports whether an edition has tasks of any of these kinds.
func pending(ctx context.Context, rows catalog.Rows, edition string, kinds ...catalog.Kind) (bool, error) {
	for _, kind := range kinds {
		if tasks, err := rows.FirstTasks(ctx, edition, kind, 1); err != nil || len(tasks) > 0 {
			return true, err
		}
	}
	return false, nil
}

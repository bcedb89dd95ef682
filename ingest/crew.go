package ingest

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/recap/recap"
	"github.com/recap/recap/catalog"
	"github.com/recap/recap/catalog/postgres"
	"github.com/recap/recap/catalog/sqlite"
)

// Role is what a process of a cluster is there for. It runs jobs only while no process of a later role can: so a
// library without workers still gets its work done, and one with them keeps its servers free for questions.
type Role int

// The roles.
const (
	Command Role = iota
	Server
	Worker
)

const (
	musterEvery = time.Second
	choresEvery = 10 * time.Second
	// title is how a started process shows itself to the others, and in pg_stat_activity.
	title = "recap role %d, %d cores, %s"
)

type member struct {
	role      Role
	cores     int
	precision string
}

// crew is the started processes of a cluster.
type crew []member

// foremost returns the members of the latest role that there is among those that fit.
func (c crew) foremost(fits func(member) bool) (best crew) {
	for _, m := range c {
		switch {
		case !fits(m):
		case len(best) == 0 || m.role > best[0].role:
			best = crew{m}
		case m.role == best[0].role:
			best = append(best, m)
		}
	}
	return best
}

// working returns the members that run the jobs of a precision.
func (c crew) working(precision string) crew {
	return c.foremost(func(m member) bool { return m.precision == precision })
}

func (c crew) cores() (sum int) {
	for _, m := range c {
		sum += m.cores
	}
	return sum
}

// muster returns the crew as it is now. Outside a cluster, or without its database, there is none.
func (p *Pipeline) muster() (present crew, err error) {
	if p.shared == nil {
		return nil, nil
	}
	titles, err := p.shared.Titles()
	slices.Sort(titles)
	for _, text := range titles {
		var m member
		if _, err := fmt.Sscanf(text, title, &m.role, &m.cores, &m.precision); err == nil {
			present = append(present, m)
		}
	}
	p.crew.Store(&present)
	return present, err
}

// workersOf returns the members that could work on an edition at the last muster.
func (p *Pipeline) workersOf(edition catalog.Edition) crew {
	return cmp.Or(p.crew.Load(), &crew{}).working(precisionOf(edition))
}

func precisionOf(edition catalog.Edition) string {
	return cmp.Or(edition.Precision, edition.Recipes[catalog.Embed].Precision, "int8")
}

// superiors returns the foremost members of later roles than this process's.
func (p *Pipeline) superiors() crew {
	present, _ := p.muster() // whatever comes next meets the error
	return present.foremost(func(m member) bool { return m.role > p.role })
}

// Relieved reports whether a process of a later role is running in the cluster.
func (p *Pipeline) Relieved() bool { return len(p.superiors()) > 0 }

// Precision names the arithmetic that work is pinned to when it is queued now: this process's, unless those that
// would do the work have only others.
func (p *Pipeline) Precision() string { return p.models.Precision() }

// pinning is Models whose precision is that of Pipeline.Precision.
type pinning struct {
	Models
	p *Pipeline
}

func (m pinning) Precision() string {
	own, superiors := m.p.own(), m.p.superiors()
	if len(superiors) == 0 || len(superiors.working(own)) > 0 {
		return own
	}
	return superiors[0].precision
}

// join lets the process queue a cluster's jobs.
func (p *Pipeline) join(ctx context.Context) error {
	p.models = pinning{p.models, p}
	if err := p.migrateQueue(ctx); err != nil {
		return postgres.Explain(err)
	}
	client, err := p.newClient(nil)
	p.queue.Store(client)
	return err
}

// startShared makes the process one of the crew.
func (p *Pipeline) startShared(ctx context.Context) (stop func(), err error) {
	if p.role == Worker { // it would fail every video that it touched
		if err := p.models.Check(); err != nil {
			return nil, err
		}
	}
	if err := p.shared.Announce(fmt.Sprintf(title, p.role, p.cores, p.own())); err != nil {
		return nil, err
	}
	stopLoops := background(context.WithoutCancel(ctx), p.takeTurns, p.doChores)
	return func() {
		stopLoops()
		_ = p.shared.Announce("recap") // without a session, the title has gone already
	}, nil
}

// takeTurns runs jobs whenever it falls to this process, and rescues those of the dead.
func (p *Pipeline) takeTurns(ctx context.Context) {
	var stopWork func()
	every(ctx, musterEvery, func() {
		present, err := p.muster()
		working := present.working(p.own())
		switch relieved := len(working) > 0 && working[0].role > p.role; {
		case err != nil:
			return // the chores report it
		case relieved && stopWork != nil:
			stopWork()
			stopWork = nil
		case !relieved && stopWork == nil:
			stopWork, err = p.workShared(ctx)
		}
		p.logFailure(ctx, "cannot take up work", cmp.Or(err, p.rescue(ctx)))
	})
	if stopWork != nil {
		stopWork()
	}
}

func (p *Pipeline) workShared(ctx context.Context) (stop func(), err error) {
	client, err := p.newClient(p.queues())
	if err != nil {
		return nil, err
	}
	return p.work(ctx, client)
}

// mayFollow reports whether this process has the precision that a stream is pinned to.
func (p *Pipeline) mayFollow(ctx context.Context, video catalog.Record) bool {
	if p.shared == nil {
		return true
	}
	edition, _, err := p.catalog.Edition(ctx, video.Building)
	return err == nil && precisionOf(edition) == p.own()
}

func (p *Pipeline) doChores(ctx context.Context) {
	every(ctx, choresEvery, func() {
		present, err := p.muster()
		if err == nil {
			err = cmp.Or(p.sweepAll(ctx), p.reviveAll(ctx, present))
		}
		p.logFailure(ctx, "cannot look after the library", err)
	})
}

// reviveAll looks after the unfinished videos that have no job running. It queues their work if they have none at all,
// and says so if there is nobody to do it.
func (p *Pipeline) reviveAll(ctx context.Context, present crew) error {
	type idle struct {
		edition string
		queued  bool
	}
	all, err := sqlite.All(ctx, p.shared, func(i *idle) []any { return []any{&i.edition, &i.queued} }, `
		SELECT building, COUNT(j.id) > 0 FROM videos LEFT JOIN river_job j ON j.finalized_at IS NULL AND j.args->>'edition' = building
		WHERE building <> '' AND error = '' GROUP BY building
		HAVING COUNT(*) FILTER (WHERE j.state = 'running' OR split_part(j.queue, '-', 2) = ANY (string_to_array($1, ' '))) = 0`, present.precisions())
	for _, i := range all {
		err = cmp.Or(err, p.write(ctx, func(tx *change) error { return tx.revive(ctx, i.edition, i.queued) }))
	}
	return err
}

func (c crew) precisions() (all string) {
	for _, m := range c {
		all += m.precision + " "
	}
	return all
}

func (tx *change) revive(ctx context.Context, id string, queued bool) error {
	edition, found, err := tx.Edition(ctx, id)
	if err != nil || !found {
		return err
	}
	was := edition.Paused
	nobody := recap.Errorf(recap.Unavailable, "no worker runs the models in %s", precisionOf(edition)).Fix("start one with --precision %s", precisionOf(edition)).Error()
	if len(tx.p.workersOf(edition)) == 0 {
		edition.Paused = nobody
	} else if was == nobody { // a stream may have no task to clear it
		edition.Paused = ""
	}
	if edition.Paused != was {
		err = tx.PutEdition(ctx, edition)
	}
	if err != nil || queued {
		return err
	}
	return tx.resume(ctx, id)
}

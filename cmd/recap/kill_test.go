package main_test

import (
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recap/recap"
	"github.com/recap/recap/catalog/clustertest"
	"github.com/recap/recap/index/qdrant/qdranttest"
)

var (
	kills    = flag.Int("kills", 0, "how often TestKills kills each operation; 0 is once each for four of them")
	killSeed = flag.Uint64("kill-seed", 1, "seeds the moments at which TestKills kills")
)

// victim is a command that TestKills interrupts.
type victim struct {
	name    string
	often   bool   // it runs without -kills
	command string // its arguments
	from    string // the data folder that it starts with a copy of
	// Whether the index is in Qdrant before and after.
	wasRemote, remote bool
}

// TestKills kills each operation at random shares of the time that it takes undisturbed. A full run is
//
//	go test ./cmd/recap -run 'TestKills$' -timeout 1h -kills 10
func TestKills(t *testing.T) {
	old, _ := unpack(t, keptLibraries+"format-3.tar.gz")
	u, folder := quickUser(t), t.TempDir()
	t.Chdir(folder) // by which the processes that it starts are known
	for name, video := range map[string]string{"house": house, "night": night} {
		copyTo(t, video, folder, name+".mp4")
		write(t, subtitles, folder, name+".srt")
	}
	u.ok("add", "house.mp4")
	one := u.clone(t, u.data)
	u.ok("add", "night.mp4")
	for i, op := range []victim{
		{name: "add", often: true, command: "add night.mp4", from: one.data},
		{name: "upload", command: "serve", from: one.data},
		{name: "remove", often: true, command: "rm night.mp4", from: u.data},
		{name: "reindex", command: "reindex", from: u.data},
		{name: "migrate", often: true, command: "list", from: old.data},
		{name: "Qdrant add", command: "add night.mp4", from: one.data, wasRemote: true, remote: true},
		{name: "Qdrant remove", command: "rm night.mp4", from: u.data, wasRemote: true, remote: true},
		{name: "Qdrant reindex", command: "reindex", from: u.data, wasRemote: true, remote: true},
		{name: "Qdrant enter", often: true, command: "reindex", from: u.data, remote: true},
		{name: "Qdrant leave", command: "reindex", from: u.data, wasRemote: true},
		{name: "move", command: "move", from: u.data},
	} {
		if *kills > 0 || op.often {
			t.Run(op.name, func(t *testing.T) { op.kill(t, u, rand.New(rand.NewPCG(*killSeed, uint64(i)))) })
		}
	}
}

// clone returns the same user with a copy of a data folder, and a TMPDIR of their own.
func (u user) clone(t *testing.T, data string) user {
	u.t, u.data = t, filepath.Join(t.TempDir(), "data")
	require.NoError(t, execute("cp", "-a", data, u.data))
	require.NoError(t, os.Mkdir(u.data+".tmp", 0o700))
	return u.with("RECAP_DATA="+u.data, "TMPDIR="+u.data+".tmp")
}

// trial is one run of a victim.
type trial struct {
	victim
	before, after user // with the flags that the library needs then
	qdrant        *qdranttest.Server
}

func (op victim) kill(t *testing.T, u user, random *rand.Rand) {
	var servers *clustertest.Servers
	if op.command == "move" {
		servers = clustertest.Start(t)
	}
	calm := op.prepare(t, u, servers)
	took, _ := calm.run(patience)
	want := calm.outcome()
	for killed := 0; killed < max(1, *kills) && !t.Failed(); {
		tr, share := op.prepare(t, u, servers), random.Float64()
		ran, hit := tr.run(time.Duration(share * float64(took)))
		if !hit {
			took = ran
			continue
		}
		killed++
		t.Logf("killed at %.0f%% of %s", 100*share, took)
		tr.checkSurvivors(want)
		tr.repeat()
		assert.Equal(t, want, tr.outcome())
	}
}

func (op victim) prepare(t *testing.T, u user, servers *clustertest.Servers) trial {
	u = u.clone(t, op.from)
	tr := trial{op, u, u, qdranttest.New(t, qdranttest.Options{})}
	remote := u.with("RECAP_QDRANT=" + tr.qdrant.URL)
	if op.wasRemote {
		tr.before = remote
		remote.ok("reindex")
	}
	if op.remote {
		tr.after = remote
	}
	if servers != nil {
		place := servers.New(t)
		tr.after = remote.with("RECAP_DATABASE="+place.Database, "RECAP_STORAGE="+place.Storage,
			"AWS_ACCESS_KEY_ID=recap", "AWS_SECRET_ACCESS_KEY="+clustertest.Password)
	}
	return tr
}

// run kills the operation after a delay, and reports whether it was still under way then.
func (tr trial) run(delay time.Duration) (took time.Duration, hit bool) {
	if tr.command == "serve" {
		return tr.upload(delay)
	}
	began, p := time.Now(), tr.after.start(strings.Fields(tr.command)...)
	defer time.AfterFunc(delay, func() { _ = p.cmd.Process.Kill() }).Stop()
	<-p.exited
	if hit = !p.cmd.ProcessState.Exited(); !hit {
		p.exits(0)
	}
	return time.Since(began), hit
}

// upload is run for a server that has acknowledged a video.
func (tr trial) upload(delay time.Duration) (took time.Duration, hit bool) {
	s := tr.after.serve()
	video := decode[recap.Video](s.upload("", part{"subtitles", "night.srt", subtitles}, part{"file", "night.mp4", read(s.t, night)}), 202)
	began := time.Now()
	s.until(func() bool {
		hit = time.Since(began) > delay
		return hit || decode[recap.Video](s.get(videos+"/"+video.ID), 200).Settled()
	})
	<-s.signal(os.Kill).exited
	return time.Since(began), hit
}

// repeat does what a user would next.
func (tr trial) repeat() {
	switch {
	case tr.command == "serve":
		tr.after.ok("redo", "night.mp4")
	case strings.HasPrefix(tr.command, "rm") && !strings.Contains(tr.after.ok("list"), "night.mp4"):
	default:
		tr.after.ok(strings.Fields(tr.command)...)
	}
}

// contents are what a library shows of its ready videos, by name.
type contents struct {
	Captions map[string]string
	Hits     map[string][]string
}

// contents returns false if the index is not where the user's flags say.
func (u user) contents() (contents, bool) {
	search := u.start("search", "a lighthouse and a warm jacket", "--limit", "50", "--json")
	if <-search.exited; regexp.MustCompile("index is (in Qdrant|embedded)").MatchString(search.stderr.String()) {
		return contents{}, false
	}
	shown, listed := contents{map[string]string{}, map[string][]string{}}, objects[recap.Video](u, "list")
	for _, video := range listed {
		assert.Empty(u.t, video.Error)
		if video.State == recap.Ready {
			shown.Captions[video.Name] = u.ok("show", video.ID, "--json")
		}
	}
	if len(listed) > 0 {
		search.exits(0)
	}
	for _, hit := range decodeLines[recap.Hit](u.t, search.stdout.String()) {
		assert.Contains(u.t, names(listed), hit.Name)
		if _, ready := shown.Captions[hit.Name]; ready {
			shown.Hits[hit.Name] = append(shown.Hits[hit.Name], fmt.Sprint(hit.Caption))
			slices.Sort(shown.Hits[hit.Name])
		}
	}
	return shown, true
}

// checkSurvivors holds that each video is whole if it shows as ready, and that only the operation's own may be missing.
func (tr trial) checkSurvivors(want outcome) {
	t := tr.after.t
	got, ok := tr.after.contents()
	if !ok {
		got, ok = tr.before.contents()
	}
	require.True(t, ok, "neither index serves")
	for name, captions := range want.Captions {
		if _, ready := got.Captions[name]; ready || name != "night.mp4" && tr.command != "move" || tr.command == "reindex" {
			assert.Equal(t, captions, got.Captions[name], name)
			assert.Equal(t, want.Hits[name], got.Hits[name], name)
		}
	}
	for name, captions := range got.Captions { // such as one that was being removed
		assert.Contains(t, captions, `"summary"`, name)
		assert.NotEmpty(t, got.Hits[name], name)
	}
}

// outcome is all that an operation leaves.
type outcome struct {
	contents
	Files  []string
	Points []int // of each collection in Qdrant
}

func (tr trial) outcome() outcome {
	u := tr.after
	shown, ok := u.contents()
	require.True(u.t, ok)
	assert.Empty(u.t, filesIn(u.t, u.data+".tmp"))
	require.Eventually(u.t, func() bool { return len(processesHere()) == 1 }, time.Minute, 20*time.Millisecond, "a process is left")
	if strings.HasPrefix(tr.command, "rm") {
		assert.Empty(u.t, traces(u.t, u.data, "night.mp4"))
	}
	return outcome{shown, filesIn(u.t, u.data), slices.Sorted(maps.Values(tr.qdrant.Points()))}
}

// filesIn lists a folder's files and folders, without the ids in their names.
func filesIn(t *testing.T, dir string) (files []string) {
	id := regexp.MustCompile(`[0-9a-f]{16}`)
	require.NoError(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, _ fs.DirEntry, err error) error {
		files = append(files, id.ReplaceAllString(name, "ID"))
		return err
	}))
	return slices.Sorted(slices.Values(files[1:]))
}

// processesHere returns those whose working folder is the test's, its own included. Only Linux shows the others.
func processesHere() []string {
	here, _ := os.Readlink("/proc/self/cwd")
	links, _ := filepath.Glob("/proc/[0-9]*/cwd")
	if len(links) == 0 {
		return []string{"self"}
	}
	return slices.DeleteFunc(links, func(link string) bool { there, _ := os.Readlink(link); return there != here })
}

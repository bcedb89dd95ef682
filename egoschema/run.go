package egoschema

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/gofrs/flock"

	"github.com/recap/recap"
	"github.com/recap/recap/internal/datafile"
)

// The files of a run's folder.
const (
	settingsFile   = "settings.json"
	repliesFile    = "replies.jsonl"
	resultsFile    = "results.jsonl"
	reportFile     = "report.json"
	submissionFile = "submission.json"
	kaggleFile     = "submission.csv"
)

// Settings is all that a run's replies depend on, by name. It must hold no secret.
type Settings map[string]string

// Reply is one attempt at a question.
type Reply struct {
	ID         string       `json:"id"`
	Choice     *int         `json:"choice"` // nil if the reply named no option, or there was none
	Confidence *float64     `json:"confidence,omitempty"`
	Raw        string       `json:"raw,omitempty"` // an LLM's words
	Citations  []recap.Hit  `json:"citations,omitempty"`
	Steps      []recap.Step `json:"steps,omitempty"`
	Error      string       `json:"error,omitempty"`
	Usage      recap.Usage  `json:"usage,omitzero"`
	Seconds    float64      `json:"seconds"`
}

// Run is a folder that holds the replies given under one set of settings. One process has it open at a time.
type Run struct {
	Dir      string
	settings Settings
	lock     *flock.Flock

	mu      sync.Mutex
	log     *os.File
	replies map[string]Reply // the latest of each question, with the usage of all its attempts
}

// Open starts or resumes the run in dir. It refuses a run with other settings, and a folder that holds other files.
func Open(dir string, settings Settings) (*Run, error) {
	if err := checkSettings(dir, settings); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, datafile.CannotWrite(dir, err)
	}
	r := &Run{Dir: dir, settings: settings, lock: flock.New(filepath.Join(dir, repliesFile)), replies: map[string]Reply{}}
	if locked, err := r.lock.TryLock(); !locked {
		return nil, cmp.Or[error](datafile.CannotWrite(dir, err), recap.Errorf(recap.Unavailable, "the run in %s is under way", dir).Fix("wait for it to end"))
	}
	err := checkSettings(dir, settings) // another may have had the lock meanwhile
	if err == nil {
		err = datafile.WriteJSON(r.path(settingsFile), settings)
	}
	if err == nil {
		err = r.load()
	}
	if err != nil {
		return nil, errors.Join(err, r.Close())
	}
	return r, nil
}

func checkSettings(dir string, settings Settings) error {
	path := filepath.Join(dir, settingsFile)
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		entries, _ := os.ReadDir(dir) // a folder that cannot be read cannot be written either
		if slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() != repliesFile }) {
			return recap.Errorf(recap.Invalid, "%s has files in it and is not a run", dir).Fix("name a new or empty folder")
		}
		return nil
	}
	recorded, err := readSettings(dir)
	if err != nil {
		return err
	}
	if names := differences(recorded, settings); len(names) > 0 {
		name := names[0]
		return recap.Errorf(recap.Invalid, "the run in %s has other settings: its %s is %q, and this one's is %q", dir, name, recorded[name], settings[name]).
			Fix("repeat its command, or name another folder")
	}
	return nil
}

func readSettings(dir string) (Settings, error) {
	object, err := datafile.ReadJSON(filepath.Join(dir, settingsFile))
	settings := Settings{}
	for name, value := range object.ForEach {
		settings[name.Str] = value.String()
	}
	return settings, err
}

// differences names the settings that are not the same in both, in order.
func differences(a, b Settings) []string {
	both := maps.Clone(a)
	maps.Copy(both, b)
	return slices.DeleteFunc(slices.Sorted(maps.Keys(both)), func(name string) bool { return a[name] == b[name] })
}

// load reads the replies so far, dropping a last line that a crash cut short.
func (r *Run) load() (err error) {
	path := r.path(repliesFile)
	if r.log, err = os.OpenFile(path, os.O_RDWR|os.O_APPEND, 0); err != nil {
		return datafile.CannotWrite(path, err)
	}
	text, err := io.ReadAll(r.log)
	if err != nil {
		return datafile.CannotRead(path, err)
	}
	text = text[:bytes.LastIndexByte(text, '\n')+1]
	replies, err := datafile.DecodeAll[Reply](path, text)
	if err != nil {
		return err
	}
	for _, reply := range replies {
		r.remember(reply)
	}
	return datafile.CannotWrite(path, r.log.Truncate(int64(len(text))))
}

func (r *Run) remember(reply Reply) {
	reply.Usage = reply.Usage.Plus(r.replies[reply.ID].Usage)
	r.replies[reply.ID] = reply
}

// record keeps a reply. It is safe for concurrent use.
func (r *Run) record(reply Reply) error {
	line, err := datafile.EncodeAll(reply)
	if err != nil {
		return err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.remember(reply)
	_, err = r.log.Write(line)
	return datafile.CannotWrite(r.log.Name(), err)
}

// Pending returns the items that have no reply yet, or a failure.
func (r *Run) Pending(items []Item) []Item {
	return slices.DeleteFunc(slices.Clone(items), func(item Item) bool {
		reply, tried := r.replies[item.ID]
		return tried && reply.Error == ""
	})
}

func (r *Run) path(name string) string { return filepath.Join(r.Dir, name) }

// Close lets another process resume the run.
func (r *Run) Close() error {
	var err error
	if r.log != nil {
		err = datafile.CannotWrite(r.log.Name(), errors.Join(r.log.Sync(), r.log.Close()))
	}
	return errors.Join(err, r.lock.Unlock())
}

// Recap turns videos into captions at three levels, searches them, and answers questions with citations.
package main

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"reflect"
	"strings"
	"syscall"
	"time"

	"github.com/alecthomas/kong"
	"github.com/willabides/kongplete"

	"github.com/recap/recap"
)

const (
	exitFailure   = 1
	exitWrongCall = 2
	exitSignal    = 128 // plus the signal's number, as in shells
)

// How long the program may take to stop. The library survives an exit at any point, so nothing is waited for beyond.
const (
	interruptPatience = 800 * time.Millisecond
	terminatePatience = drainTime + 5*time.Second
)

type commands struct {
	flags
	Version kong.VersionFlag `env:"-" help:"Print the version."`

	Add    addCommand    `cmd:"" help:"Add files and folders, and wait until they are ready."`
	Ask    askCommand    `cmd:"" help:"Answer a question, citing the moments that support the answer."`
	Chat   chatCommand   `cmd:"" help:"Ask one question after another, each following on from the last."`
	Search searchCommand `cmd:"" help:"Find moments by what is seen, said or written."`
	Show   showCommand   `cmd:"" help:"Print or export a video's captions."`
	List   listCommand   `cmd:"" help:"List videos."`
	Rm     rmCommand     `cmd:"" help:"Remove a video from the library. Its original file is left alone."`
	Redo   redoCommand   `cmd:"" help:"Run a video's failed, outdated or chosen stages again."`
	Stop   stopCommand   `cmd:"" help:"Stop following a live stream, and keep what it has."`
	Watch  watchCommand  `cmd:"" help:"Post to a webhook when a live stream shows something."`

	Serve  serveCommand  `cmd:"" help:"Serve the web page, the REST API, chat and MCP."`
	MCP    mcpCommand    `cmd:"" name:"mcp" help:"Serve MCP over standard input and output."`
	Key    keyCommand    `cmd:"" help:"Make, list and revoke API keys."`
	Worker workerCommand `cmd:"" help:"Ingest the videos of a library that many machines share."`

	Backup  backupCommand  `cmd:"" help:"Copy the library, which may be in use, to a new data folder. Use that with --data to restore it."`
	Reindex reindexCommand `cmd:"" help:"Build the search index again, or move it to or from Qdrant. No model runs."`
	Move    moveCommand    `cmd:"" help:"Copy the library in --data to --database, --storage and --qdrant."`

	Eval   evalCommand   `cmd:"" help:"Measure answers on a benchmark."`
	Export exportCommand `cmd:"" help:"Write videos and their captions as a training set, in Ego4D-HCap's layout."`
	Import importCommand `cmd:"" help:"Turn the Video ReCap authors' checkpoints into a folder for --captioner."`

	Doctor     doctorCommand     `cmd:"" help:"Check the programs, models and endpoints that recap needs, and name each fix."`
	Completion completionCommand `cmd:"" help:"Print the script that completes commands and flags in a shell."`
}

func main() {
	console := newConsole(os.Stdout, os.Stderr)
	ctx := watchSignals()
	err := run(ctx, console, os.Args[1:])
	if stopped, ok := errors.AsType[signalled](context.Cause(ctx)); ok && err != nil {
		stopped.exit(console)
	}
	if err != nil {
		console.fail(err)
		if recap.AsError(err).Code == recap.Invalid {
			os.Exit(exitWrongCall)
		}
		os.Exit(exitFailure)
	}
}

func run(ctx context.Context, console *console, args []string) error {
	var cli commands
	parser := kong.Must(&cli, kong.Name("recap"), kong.Description("Caption, search and question long videos."),
		kong.Vars{"version": version()}, kong.DefaultEnvars("RECAP"), kong.WithHyphenPrefixedParameters(true),
		kong.KindMapper(reflect.String, kong.MapperFunc(exactString)), kong.ConfigureHelp(kong.HelpOptions{Compact: true}))
	kongplete.Complete(parser) // exits if a shell is asking
	call, err := parser.Parse(args)
	if err != nil {
		return recap.Errorf(recap.Invalid, "%s", newHider(os.Environ())(err.Error())).Fix("see recap --help")
	}
	console.json = cli.JSON
	s, err := openSession(&cli, strings.Fields(call.Command())[0], console)
	if err != nil {
		return err
	}
	call.BindTo(ctx, (*context.Context)(nil))
	stopWatching := s.watchOwner(ctx)
	err = call.Run(s)
	stopWatching()
	return errors.Join(err, s.folder.Close())
}

// exactString keeps an argument's bytes. Kong's own mapper replaces those that are not UTF-8, as in old file names.
func exactString(ctx *kong.DecodeContext, target reflect.Value) error {
	token, err := ctx.Scan.AllowHyphenPrefixedParameters(true).PopValue("string")
	if err == nil {
		target.SetString(token.String())
	}
	return err
}

// signalled is the cause of a context that a signal ended.
type signalled struct{ syscall.Signal }

func (s signalled) Error() string { return s.String() }

func (s signalled) exit(console *console) {
	console.note("Stopped. Run the command again to carry on.")
	os.Exit(exitSignal + int(s.Signal))
}

// watchSignals returns a context that SIGINT or SIGTERM ends. The program exits if it is then slow to stop.
func watchSignals() context.Context {
	ctx, cancel := context.WithCancelCause(context.Background())
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGINT, syscall.SIGTERM)
	go func() {
		number, _ := (<-signals).(syscall.Signal)
		cancel(signalled{number})
		patience := terminatePatience
		if number == syscall.SIGINT {
			patience = interruptPatience
		}
		select {
		case <-signals:
		case <-time.After(patience):
		}
		os.Exit(exitSignal + int(number))
	}()
	return ctx
}

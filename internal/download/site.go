package download

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/recap/recap"
	"github.com/recap/recap/internal/scratch"
	"github.com/recap/recap/media"
)

// native selects the formats that yt-dlp fetches itself. It would hand the others' addresses to ffmpeg.
const native = "[protocol~='^(https?|m3u8_native|http_dash_segments)$']"

// site has yt-dlp download the video of a page into a temporary folder, and keeps it.
func (d download) site(ctx context.Context) error {
	dir, remove, err := scratch.Dir()
	if err != nil {
		return err
	}
	defer remove()
	if err := d.Allowed.Proxy(ctx, func(proxy string) error { return d.runYtDlp(ctx, dir, proxy) }); err != nil {
		return err
	}
	files, err := os.ReadDir(dir)
	switch {
	case err != nil:
		return err
	case len(files) != 1:
		return d.failure("is not the page of one video").Fix("link to a single video that is not live")
	case folderSize(dir) > d.MaxBytes:
		return d.tooLarge()
	}
	file, err := os.OpenInRoot(dir, files[0].Name())
	if err != nil {
		return err
	}
	defer file.Close()
	return d.keep(files[0].Name(), file)
}

func (d download) runYtDlp(ctx context.Context, dir, proxy string) error {
	ctx, stop := context.WithCancelCause(ctx)
	var watching sync.WaitGroup
	defer watching.Wait()
	defer stop(nil)
	watching.Go(func() { d.watchSize(ctx, dir, stop) })

	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	_, err := d.ytDlp(ctx, dir, proxy).Output()
	exit, exited := errors.AsType[*exec.ExitError](err)
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case errors.Is(err, exec.ErrNotFound):
		return d.failure("is a web page, and yt-dlp is not installed").Fix("install it with pipx install yt-dlp, or link to the file itself")
	case exited:
		return d.failure("holds no video that yt-dlp can fetch: %s", complaint(string(exit.Stderr))).Fix("check the link, and update yt-dlp")
	}
	return err
}

func (d download) ytDlp(ctx context.Context, dir, proxy string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "yt-dlp", "--ignore-config", "--no-cache-dir", "--quiet", "--no-warnings",
		"--no-playlist", "--playlist-items", "1", "--match-filters", "!is_live", "--abort-on-unavailable-fragments",
		"--format", "bv*"+native+"+ba"+native+"/b"+native, "--format-sort", "res:1080,vcodec:h264,acodec:aac",
		"--downloader", "native", "--fixup", "never",
		"--postprocessor-args", "Merger+ffmpeg_i:-protocol_whitelist file -format_whitelist mov,matroska,mpegts,aac,mp3,ogg,flv",
		"--output", "%(title).150B.%(ext)s", "--batch-file", "-")
	cmd.Dir, cmd.Stdin = dir, strings.NewReader(d.link.String()) // other users can read a command's arguments
	cmd.Env = slices.DeleteFunc(cmd.Environ(), func(entry string) bool {
		ours := slices.ContainsFunc([]string{"RECAP_", "AWS_", "PG", "HF_"}, func(prefix string) bool { return strings.HasPrefix(entry, prefix) })
		return ours || proxy != "" && strings.HasPrefix(strings.ToLower(entry), "no_proxy=")
	})
	if proxy != "" {
		cmd.Args = append(cmd.Args, "--proxy", proxy)
	}
	cmd.SysProcAttr = media.ChildAttributes()
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) } // its ffmpeg too
	return cmd
}

// watchSize allows twice the limit, since joining picture and sound copies them.
func (d download) watchSize(ctx context.Context, dir string, stop context.CancelCauseFunc) {
	for tick := time.Tick(200 * time.Millisecond); folderSize(dir)/2 <= d.MaxBytes; {
		select {
		case <-ctx.Done():
			return
		case <-tick:
		}
	}
	stop(d.tooLarge())
}

func folderSize(dir string) (size int64) {
	files, _ := os.ReadDir(dir) // files come and go while it is read
	for _, file := range files {
		if info, err := os.Stat(filepath.Join(dir, file.Name())); err == nil {
			size += info.Size()
		}
	}
	return size
}

// linkPart matches a word that may be part of a link, and the id that yt-dlp makes of one.
var linkPart = regexp.MustCompile(`^\[\w+\] \S+: |\S*(/|@|=|\?\S)\S*`)

// complaint is yt-dlp's last error, without links.
func complaint(output string) string {
	const mark, longest = "ERROR: ", 300
	line, _, _ := strings.Cut(output[max(0, strings.LastIndex(output, mark)):], "\n")
	letters := []rune(recap.Printable(linkPart.ReplaceAllString(strings.TrimPrefix(line, mark), "")))
	return strings.TrimRight(string(letters[:min(len(letters), longest)]), ":. ")
}

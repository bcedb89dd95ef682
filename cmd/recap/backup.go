package main

import (
	"context"
	"fmt"
	"time"

	"github.com/recap/recap/catalog/backup"
)

type backupCommand struct {
	Dir string `arg:"" optional:"" help:"A new folder. The default is recap-backup-DATE-TIME in the current one."`
}

func (c *backupCommand) Run(ctx context.Context, s *session) error {
	if c.Dir == "" {
		c.Dir = time.Now().Format("recap-backup-20060102-150405")
	}
	var pace estimator
	var shown time.Time
	report, err := backup.Write(ctx, s.dir, c.Dir, func(done float64) {
		if time.Since(shown) >= statusInterval {
			shown = time.Now()
			s.console.showWork(s.console.statusLine(done, &pace, "copying"))
		}
	})
	s.console.showWork("")
	if err != nil {
		return err
	}
	if len(report.Lost) > 0 {
		s.console.warn(fmt.Sprintf("the library has lost %d files, such as %s, so the backup lacks them too", len(report.Lost), report.Lost[0]))
	}
	if s.JSON {
		return printJSON(s.console, struct {
			Dir string `json:"dir"`
			backup.Report
		}{absolute(c.Dir), report})
	}
	return s.console.print(table([]string{"Backup", absolute(c.Dir)}, []string{"Videos", fmt.Sprint(report.Videos)},
		[]string{"Local originals", fmt.Sprintf("%d, which stay where they are and are not copied", report.Local)}))
}

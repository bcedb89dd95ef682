package main

import (
	"context"
	"fmt"
	"time"

	"github.com/chromedp/chromedp"
)

// timePage loads each view in headless Chromium, until it shows what the server sent.
func (v *server) timePage(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Minute)
	defer cancel()
	ctx, stop := chromedp.NewExecAllocator(ctx, append(chromedp.DefaultExecAllocatorOptions[:], chromedp.DisableGPU,
		chromedp.WindowSize(1280, 800), chromedp.Flag("disable-component-update", true), chromedp.Flag("mute-audio", true))...)
	defer stop()
	ctx, closeTab := chromedp.NewContext(ctx)
	defer closeTab()
	if err := chromedp.Do(ctx); err != nil {
		return err
	}
	for _, view := range [][3]string{{"library", "", ".card"}, {"search", "search?q=$search", ".hit, .blank"}, {"video", "video/$video", ".lines time"}} {
		err := v.repeat("page: "+view[0], func(run int) error {
			address := fmt.Sprintf("%s/?%s%d#/%s", v.url, view[0], run, v.fill(view[1], v.video)) // a new query loads it afresh
			return chromedp.Do(ctx, chromedp.Navigate(address), chromedp.WaitReady(chromedp.CSS(view[2])))
		})
		if err != nil {
			return err
		}
	}
	return nil
}

package page

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/go-rod/rod/lib/proto"
)

// Clients refuse an image with a side of 8,000 pixels, or of 5 MB as base64.
const (
	maxImageSide  = 7800
	maxImageBytes = 3_500_000
)

// Shot says what to picture. The zero value is the viewport.
type Shot struct {
	FullPage bool
	Target   string
	// Offset is how many pixels to skip at the top of a page or element.
	Offset int
}

// Image is a PNG, or a JPEG where that would be too large.
type Image struct {
	Data     []byte
	MIMEType string
	// Next is the offset of the part that did not fit, and Height that of the
	// whole. Both are 0 if nothing is left.
	Next, Height int
}

type box struct {
	X, Y, Width, Height float64
	// Shown, unless 0, is how much of the height a scrolling pane lets one picture have.
	Shown float64
}

// Screenshot pictures the current tab, with secrets drawn as dots.
func (p *Page) Screenshot(ctx context.Context, shot Shot) (Image, error) {
	return ask(ctx, p, func(ctx context.Context, t *tab) (image Image, err error) {
		var capture proto.PageCaptureScreenshot
		if shot.FullPage || shot.Target != "" {
			if image, err = p.frameShot(ctx, t, shot, &capture); err != nil {
				return image, err
			}
		}
		reveal, err := p.conceal(ctx, t)
		defer reveal()
		if err != nil {
			return image, err
		}
		for _, quality := range []int{0, 70, 30, 5} {
			capture.Format = proto.PageCaptureScreenshotFormatPng
			if quality > 0 {
				capture.Format, capture.Quality = proto.PageCaptureScreenshotFormatJpeg, &quality
			}
			var result proto.PageCaptureScreenshotResult
			if err := p.conn.Call(ctx, t.session.id, capture, &result); err != nil {
				return image, err
			}
			if len(result.Data) <= maxImageBytes {
				image.Data, image.MIMEType = result.Data, "image/"+string(capture.Format)
				return image, nil
			}
		}
		return image, errors.New("the picture is too large; take the viewport or one element")
	})
}

// frameShot sets the part of the page to capture.
func (p *Page) frameShot(ctx context.Context, t *tab, shot Shot, capture *proto.PageCaptureScreenshot) (image Image, err error) {
	var area box
	if shot.Target != "" {
		_, err := p.withTarget(ctx, t, shot.Target, "point", func(e *Element) (err error) {
			area, err = e.box(ctx, shot.Offset)
			return err
		})
		if err != nil {
			return image, err
		}
	}
	var metrics struct {
		CSSContentSize, ContentSize box
		CSSVisualViewport           struct{ PageX, PageY, ClientWidth, ClientHeight float64 }
	}
	if err := p.conn.Call(ctx, t.session.id, proto.PageGetLayoutMetrics{}, &metrics); err != nil {
		return image, err
	}
	view := metrics.CSSVisualViewport
	if shot.Target == "" {
		area = metrics.CSSContentSize
	} else {
		area.X, area.Y = area.X+view.PageX, area.Y+view.PageY
	}
	height := int(math.Ceil(area.Height))
	if shot.Offset >= max(height, 1) {
		return image, fmt.Errorf("offset %d is past the end, at %d pixels", shot.Offset, height)
	}
	step := maxImageSide
	if area.Shown >= 1 {
		step = min(step, int(math.Ceil(area.Shown)))
	}
	if shot.Offset+step < height {
		image.Next, image.Height = shot.Offset+step, height
	}
	clip := &proto.PageViewport{
		X: area.X, Y: area.Y + float64(shot.Offset), Scale: min(1, metrics.CSSContentSize.Width/metrics.ContentSize.Width),
		Width: max(1, min(area.Width, maxImageSide)), Height: float64(max(1, min(height-shot.Offset, step))),
	}
	capture.Clip = clip
	capture.CaptureBeyondViewport = clip.X < view.PageX || clip.Y < view.PageY ||
		clip.X+clip.Width > view.PageX+view.ClientWidth || clip.Y+clip.Height > view.PageY+view.ClientHeight
	return image, nil
}

// box scrolls to an element and gives its place in the window.
func (e *Element) box(ctx context.Context, offset int) (area box, err error) {
	if err := e.Frame.call(ctx, "boxOf", &area, e.Ref, offset); err != nil {
		return area, err
	}
	for f := e.Frame; f.Parent != nil; f = f.Parent {
		var view struct{ X, Y, Scale float64 }
		if err := f.Parent.call(ctx, "viewOf", &view, f.owner); err != nil {
			return area, err
		}
		k := view.Scale
		area = box{view.X + area.X*k, view.Y + area.Y*k, area.Width * k, area.Height * k, area.Shown * k}
	}
	return area, nil
}

// conceal hides secrets until reveal is called.
func (p *Page) conceal(ctx context.Context, t *tab) (reveal func(), err error) {
	var frames []*Frame
	reveal = func() {
		for _, f := range frames {
			p.tell(f.session.id, functionCall{Function: "function() { this.methods.reveal() }", ObjectID: f.library})
		}
	}
	if !peek(p, func() bool { return p.concealed }) {
		return reveal, nil
	}
	return reveal, p.onTop(ctx, t, func(top *Frame) error {
		return top.walk(ctx, false, func(f *Frame) error {
			var texts []string
			if err := f.call(ctx, "listConcealable", &texts); err != nil {
				return err
			}
			secret := []int{}
			for i, text := range texts {
				if p.options.Mask(text) != text {
					secret = append(secret, i)
				}
			}
			frames = append(frames, f)
			return f.call(ctx, "conceal", nil, secret)
		})
	})
}

// Package plots draws the figures of a results folder. It reads only what is
// stored, so it needs no model or policy and never simulates.
package plots

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/wattsweep/wattsweep/internal/atomicfile"
	"github.com/wattsweep/wattsweep/internal/badinput"
	"github.com/wattsweep/wattsweep/internal/spec"
	"github.com/wattsweep/wattsweep/plots/internal/chart"
	"github.com/wattsweep/wattsweep/plots/internal/figure"
	"github.com/wattsweep/wattsweep/results"
)

// Options say what to draw. The zero value draws the stored sweep's figures as
// PNG, or an overview if it has none.
type Options struct {
	// Formats holds any of "png", "svg" and "pdf".
	Formats []string

	// Sweep is the path of a file whose figures replace the stored sweep's.
	Sweep string

	// Extra is one more figure: the keys of a [[figure]] table, with their values
	// as the plot command's flags spell them.
	Extra map[string][]string

	// Warn, if set, is told what a figure's reader must know, such as that runs
	// are missing.
	Warn func(string)
}

// Draw writes each figure into the folder's figures/, with its numbers beside it
// as CSV, and returns the pictures' paths. It goes on after a figure fails, and
// then returns all the errors.
func Draw(ctx context.Context, folder *results.Folder, options Options) (paths []string, err error) {
	err = each(ctx, folder, options, func(keys spec.Figure, f *figure.Figure, pictures []picture) error {
		base := filepath.Join(folder.Dir(), "figures", keys.Name)
		for _, p := range pictures {
			path := base + "." + p.format
			if err := atomicfile.WriteBytes(path, p.file); err != nil {
				return err
			}
			paths = append(paths, path)
		}
		return atomicfile.Write(base+".csv", f.WriteCSV)
	})
	return paths, err
}

// Render is like [Draw], but hands each picture to visit and writes no figure.
func Render(ctx context.Context, folder *results.Folder, options Options, visit func(name, format string, file []byte)) error {
	return each(ctx, folder, options, func(keys spec.Figure, _ *figure.Figure, pictures []picture) error {
		for _, p := range pictures {
			visit(keys.Name, p.format, p.file)
		}
		return nil
	})
}

type picture struct {
	format string
	file   []byte
}

func each(ctx context.Context, folder *results.Folder, options Options, use func(spec.Figure, *figure.Figure, []picture) error) error {
	if err := options.prepare(); err != nil {
		return err
	}
	// This also finds a damaged folder once, rather than for every figure.
	if missing, of, err := folder.Missing(ctx); err != nil {
		return err
	} else if missing == of {
		return badinput.Errorf("%s holds no finished run to draw; run its sweep first", folder.Dir())
	}
	figures, err := choose(ctx, folder, options)
	errs := []error{err}
	for _, keys := range figures {
		f, pictures, err := render(ctx, folder, keys, options)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err == nil {
			err = use(keys, f, pictures)
		}
		if err != nil {
			errs = append(errs, fmt.Errorf("%s: %w", subject(keys), err))
		}
	}
	return join(errs)
}

func (o *Options) prepare() error {
	var formats []string
	for _, format := range o.Formats {
		format = strings.ToLower(strings.TrimSpace(format))
		if !slices.Contains(chart.Formats(), format) {
			return badinput.Errorf("unknown format %q; choose from %s", format, strings.Join(chart.Formats(), ", "))
		}
		if !slices.Contains(formats, format) {
			formats = append(formats, format)
		}
	}
	if o.Formats = formats; formats == nil {
		o.Formats = []string{"png"}
	}
	if o.Warn == nil {
		o.Warn = func(string) {}
	}
	return nil
}

func render(ctx context.Context, folder *results.Folder, keys spec.Figure, options Options) (*figure.Figure, []picture, error) {
	f, err := figure.Make(ctx, folder, keys)
	if err != nil {
		return nil, nil, err
	}
	for _, warning := range f.Warnings {
		options.Warn(fmt.Sprintf("figure %q: %s", keys.Name, warning))
	}
	drawing := f.Chart.Draw()
	if lacking := drawing.Lacking(); lacking != "" && !slices.Equal(options.Formats, []string{"svg"}) {
		options.Warn(fmt.Sprintf("figure %q: the font lacks %q, which only --format svg can show", keys.Name, lacking))
	}
	pictures := make([]picture, len(options.Formats))
	for i, format := range options.Formats {
		pictures[i].format = format
		if pictures[i].file, err = drawing.Encode(format); err != nil {
			return nil, nil, err
		}
	}
	return f, pictures, nil
}

func subject(keys spec.Figure) string {
	if keys.Place == "" {
		return fmt.Sprintf("figure %q", keys.Name)
	}
	return fmt.Sprintf("%s: figure %q", keys.Place, keys.Name)
}

// join makes one error of several, which counts as bad input only if all do.
func join(errs []error) error {
	if slices.ContainsFunc(errs, func(err error) bool { return err != nil && !badinput.Is(err) }) {
		for i, err := range errs {
			if badinput.Is(err) {
				errs[i] = errors.New(err.Error())
			}
		}
	}
	return errors.Join(errs...)
}

// Command release builds the archives, their checksums and the image, without a container engine.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

type release struct {
	version, dist, image string
	platforms            []platform
	archives             bool
}

type platform struct{ os, arch string }

func main() {
	var r release
	flag.StringVar(&r.version, "version", "dev", "version to stamp")
	flag.StringVar(&r.dist, "dist", "dist", "output folder")
	flag.StringVar(&r.image, "image", "", "push the image to this reference")
	flag.BoolVar(&r.archives, "archives", true, "write the archives and checksums")
	platforms := flag.String("platforms", "linux/amd64,linux/arm64,darwin/amd64,darwin/arm64", "OS/ARCH pairs")
	flag.Parse()
	for pair := range strings.SplitSeq(*platforms, ",") {
		if goos, goarch, _ := strings.Cut(pair, "/"); r.archives || goos == "linux" {
			r.platforms = append(r.platforms, platform{goos, goarch})
		}
	}
	if err := r.run(context.Background()); err != nil {
		fmt.Fprintln(os.Stderr, "release:", err)
		os.Exit(1)
	}
}

func (r *release) run(ctx context.Context) error {
	binaries := map[platform][]byte{}
	for _, p := range r.platforms {
		binary, err := r.build(ctx, p)
		if err != nil {
			return fmt.Errorf("cannot build for %s/%s: %w", p.os, p.arch, err)
		}
		binaries[p] = binary
	}
	if r.archives {
		if err := r.writeArchives(binaries); err != nil {
			return fmt.Errorf("cannot write the archives: %w", err)
		}
	}
	return r.writeImage(ctx, binaries)
}

func (r *release) build(ctx context.Context, p platform) ([]byte, error) {
	fmt.Printf("Building %s/%s\n", p.os, p.arch)
	out := filepath.Join(r.dist, p.os+"_"+p.arch, "trimtab")
	build := exec.CommandContext(ctx, "go", "build", "-trimpath", "-ldflags", "-s -w -X main.version="+r.version, "-o", out, "./cmd/webhook") //nolint:gosec // The maintainer's own flags.
	build.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+p.os, "GOARCH="+p.arch)
	build.Stderr = os.Stderr
	if err := build.Run(); err != nil {
		return nil, err
	}
	return os.ReadFile(out) //nolint:gosec // Just built.
}

package e2e

import (
	"archive/tar"
	"bytes"
	"crypto/sha256"
	"debug/elf"
	"fmt"
	"io"
	"log"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"

	"github.com/trimtab-dev/trimtab/e2e/lab"
	"github.com/trimtab-dev/trimtab/internal/tree"
)

func runIn(t *testing.T, dir string, env []string, program string, args ...string) (string, error) {
	t.Helper()
	command := exec.CommandContext(t.Context(), program, args...)
	command.Dir, command.Env = dir, append(os.Environ(), env...)
	out, err := command.CombinedOutput()
	if err != nil {
		err = fmt.Errorf("%w: %s", err, out)
	}
	return string(out), err
}

// Only this machine's platform is built; `make release` builds all four the same way.
func TestRelease(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the image is inspected on Linux")
	}
	server := httptest.NewServer(registry.New(registry.Logger(log.New(io.Discard, "", 0))))
	defer server.Close()
	dist, image := t.TempDir(), strings.TrimPrefix(server.URL, "http://")+"/trimtab:v1.2.3"
	_, err := runIn(t, lab.Path(), nil, "go", "run", "./hack/release", "-dist", dist, "-version", "v1.2.3", "-platforms", "linux/"+runtime.GOARCH, "-image", image)
	must(t, err)

	t.Run("the archive matches its checksum and works elsewhere", func(t *testing.T) {
		file := "trimtab_v1.2.3_linux_" + runtime.GOARCH + ".tar.gz"
		archive, err := os.ReadFile(filepath.Join(dist, file))
		must(t, err)
		checksums, err := os.ReadFile(filepath.Join(dist, "checksums.txt"))
		must(t, err)
		wantContains(t, string(checksums), fmt.Sprintf("%x  %s\n", sha256.Sum256(archive), file))

		out, err := runIn(t, t.TempDir(), nil, "sh", "-c", `tar -xzf "$0" && ./trimtab version && ./trimtab rules recursion && ls deploy/chart && ! ./trimtab check examples`, filepath.Join(dist, file))
		must(t, err)
		wantContains(t, out, "trimtab v1.2.3", "Failing example", "values.schema.json", "deny patch-feedback")
	})
	t.Run("the pushed image is one static binary that does not run as root", func(t *testing.T) {
		reference, err := name.ParseReference(image)
		must(t, err)
		pulled, err := remote.Image(reference, remote.WithPlatform(v1.Platform{OS: "linux", Architecture: runtime.GOARCH}))
		must(t, err)
		config, err := pulled.ConfigFile()
		must(t, err)
		must(t, differs([]any{config.Config.User, config.Config.Entrypoint[0]}, `["65532:65532", /trimtab]`))

		files := tar.NewReader(mutate.Extract(pulled))
		header, err := files.Next()
		must(t, err)
		content, err := io.ReadAll(files)
		must(t, err)
		if _, err := files.Next(); err == nil || header.Name != "trimtab" {
			t.Errorf("the image holds more than the binary")
		}
		program, err := elf.NewFile(bytes.NewReader(content))
		must(t, err)
		if libraries, _ := program.ImportedLibraries(); len(libraries) > 0 || program.Section(".interp") != nil {
			t.Errorf("it is linked against %v", libraries)
		}
	})
}

// The hook's entry and the Action's script are run as pre-commit and the runner would run them.
func TestHookAndAction(t *testing.T) {
	repository := t.TempDir()
	must(t, os.CopyFS(filepath.Join(repository, "my platform"), os.DirFS(lab.Path("examples"))))

	hooks, err := os.ReadFile(lab.Path(".pre-commit-hooks.yaml"))
	must(t, err)
	entry := strings.Fields(tree.String(tree.List(parse(t, "hooks:\n"+string(hooks)).Object, "hooks")[0], "entry"))
	out, err := runIn(t, repository, nil, lab.Path(entry[0]), append(entry[1:], "my platform/recursion.yaml")...)
	if wantContains(t, out, "deny recursion"); err == nil {
		t.Errorf("the hook passes a loop")
	}

	script := tree.String(tree.List(load(t, lab.Path("action.yml"))[0].Object, "runs", "steps")[1], "run")
	inputs := []string{"GITHUB_ACTION_PATH=" + lab.Path(), "PATHS=my platform/context.yaml\nmy platform/ignored-patches.yaml\n", "CONFIG="}
	for failOn, fails := range map[string]bool{"deny": false, "repair": true} {
		out, err := runIn(t, repository, append(inputs, "FAIL_ON="+failOn), "bash", "-e", "-c", script)
		if wantContains(t, out, "::warning file=my platform/ignored-patches.yaml,line=15"); (err != nil) != fails {
			t.Errorf("--fail-on %s: %v", failOn, err)
		}
	}
}

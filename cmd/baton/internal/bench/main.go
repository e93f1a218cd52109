// Bench measures baton beside plain git, and beside Backlog.md if that is on
// the PATH, and prints a Markdown table. docs/performance.md has the method.
//
//	go run ./cmd/baton/internal/bench [-only 1k,10k,…] [-runs N] [-keep]
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"baton/gitstore/gittest"
)

// bench is one run. Its methods panic on a failure, which main reports after cleaning up.
type bench struct {
	dir   string // scratch
	baton string
	runs  int
}

func main() {
	scenarios := []struct {
		name string
		run  func(*bench)
	}{
		{"cost", (*bench).cost}, {"1k", (*bench).small}, {"10k", (*bench).medium}, {"files", (*bench).amongOtherFiles}, {"crowd", (*bench).crowded},
		{"swarm", (*bench).swarm}, {"memory", (*bench).memory}, {"log", (*bench).longHistory}, {"100k", (*bench).large},
		{"import", (*bench).imports}, {"why", (*bench).why}, {"growth", (*bench).growth}, {"run", (*bench).wholeRuns},
	}
	only := flag.String("only", "", "run only these of cost,1k,10k,files,crowd,swarm,memory,log,100k,import,why,growth,run")
	runs := flag.Int("runs", 31, "how many times each thing is measured")
	keep := flag.Bool("keep", false, "keep the scratch repositories")
	flag.Parse()

	gittest.Isolate()
	b := &bench{dir: must(os.MkdirTemp("", "baton-bench")), runs: *runs}
	defer func() {
		if *keep {
			log.Println("kept", b.dir)
		} else if err := os.RemoveAll(b.dir); err != nil {
			log.Println(err)
		}
		if failure := recover(); failure != nil {
			log.Fatal(failure)
		}
	}()
	b.baton = filepath.Join(b.dir, "baton.exe")
	build := command("", "go", "build", "-o", b.baton, "baton/cmd/baton")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	output(build)

	fmt.Printf("%s/%s, %d cores, %s, %s", runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), runtime.Version(), run("", "git", "version"))
	for _, s := range scenarios {
		if *only == "" || slices.Contains(strings.Split(*only, ","), s.name) {
			s.run(b)
		}
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

package main

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"time"
)

// The vendors' libraries can crash or hang, so all that loads them runs in a worker: this program,
// as a child. It says what it is about to do, and the parent reports that if it never says more.

const workerCommand = "internal-worker"

// silence is how long a worker may say nothing. It is more than a case of the suite takes to give up.
const silence = 3 * time.Minute

// marker tells a worker's lines from what a library prints.
const marker = "\x00ambi "

type message struct {
	Doing   string         `json:",omitempty"`
	Backend *backendReport `json:",omitempty"`
	Device  *testedDevice  `json:",omitempty"`
	Result  *result        `json:",omitempty"`
}

func work(args []string, w io.Writer) error {
	say := func(m message) {
		line, _ := json.Marshal(m) // these types always can be
		fmt.Fprintf(w, "%s%s\n", marker, line)
	}
	switch {
	case len(args) == 1 && args[0] == "examine":
		return examine(say)
	case len(args) > 0 && args[0] == "test":
		return test(say, args[1:])
	}
	return errors.New("this command is for ambi's own use")
}

// A crash is a worker that did not finish.
type crash struct{ doing, how string }

func (c *crash) Error() string { return fmt.Sprintf("the process ended while %s: %s", c.doing, c.how) }

// supervise runs a worker, and passes its messages to hear.
func supervise(env []string, hear func(message), args ...string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	ctx, kill := context.WithCancel(context.Background())
	defer kill()
	cmd := exec.CommandContext(ctx, self, append([]string{workerCommand}, args...)...)
	var stderr bytes.Buffer
	cmd.Env, cmd.Stderr = append(os.Environ(), env...), &stderr
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return err
	}
	watchdog := time.AfterFunc(silence, kill)
	defer watchdog.Stop()
	doing := "starting"
	for lines := bufio.NewReader(stdout); err == nil; {
		var line string
		line, err = lines.ReadString('\n')
		var m message
		if _, text, ok := strings.Cut(line, marker); ok && json.Unmarshal([]byte(text), &m) == nil {
			if watchdog.Reset(silence); m.Doing != "" {
				doing = m.Doing
			}
			hear(m)
		}
	}
	if err = cmd.Wait(); err == nil {
		return nil
	}
	if ctx.Err() != nil {
		return &crash{doing, fmt.Sprint("it hung for ", silence)}
	}
	lastWords, _, _ := strings.Cut(stderr.String(), "\ngoroutine ") // what Go adds is about itself
	lastWords = strings.Join(strings.Fields(lastWords[max(0, len(lastWords)-600):]), " ")
	return &crash{doing, fmt.Sprintf("%v: %s", err, lastWords)}
}

func writeJSON[T diagnosis | testRun](w io.Writer, report T) error {
	e := json.NewEncoder(w)
	e.SetIndent("", "  ")
	return e.Encode(report)
}

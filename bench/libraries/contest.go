package libraries

import (
	"context"
	"log"
	"slices"
	"sync"
	"time"
)

type key struct {
	who, row string
	size     int
}

// rounds is how often each figure is taken. Their median counts.
const rounds = 3

// Figures are nanoseconds. What could not be measured is absent.
type Figures map[key]float64

// Measure gets every figure that it can until the context ends, and logs why it could not get the others.
// It waits for each as long as patience says. The versions are by the contestants' names.
func Measure(ctx context.Context, contestants []*Contestant, patience time.Duration) (f Figures, versions map[string]string) {
	lines := slices.Concat(algorithms, vendors)
	ask := func(c *Contestant, l line) (ns float64, ok bool) {
		if !c.takes(l.row) || ctx.Err() != nil {
			return 0, false
		}
		ns, err := c.ask(ctx, l, patience)
		if err != nil {
			log.Printf("%s, %s of %d: %v", c.Name, l.row, l.size, err)
		}
		return ns, err == nil
	}

	// Compiling and loading take most of the time, and need little of the card, so all do them at once.
	var ready sync.WaitGroup
	for _, c := range contestants {
		ready.Go(func() {
			for _, l := range lines {
				if l.size <= 1<<24 {
					ask(c, l)
				}
			}
		})
	}
	ready.Wait()

	f, versions = Figures{}, map[string]string{}
	for _, l := range lines {
		// A card slows as it heats, so each round has another contestant first.
		rivals := slices.DeleteFunc(slices.Clone(contestants), func(c *Contestant) bool { return !c.takes(l.row) })
		times := map[*Contestant][]float64{}
		for round := range rounds {
			for i := range rivals {
				if c := rivals[(i+round)%len(rivals)]; len(times[c]) < round {
					continue // it has failed at this line
				} else if ns, ok := ask(c, l); ok {
					times[c] = append(times[c], ns)
				}
			}
		}
		for c, all := range times {
			slices.Sort(all)
			f[key{c.Name, l.row, l.size}], versions[c.Name] = all[len(all)/2], c.version
		}
	}
	for _, c := range contestants {
		ready.Go(c.stop)
	}
	ready.Wait()
	return f, versions
}

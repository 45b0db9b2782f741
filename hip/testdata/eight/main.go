// Eight uses a device from eight goroutines, as a user's program would, and exits.
package main

import (
	"context"
	"fmt"
	"log"
	"runtime"
	"sync"

	gpu "github.com/ambi/ambi/runtime"
)

// The thread that exits has used HIP, and is not the one that started it.
func init() { runtime.LockOSThread() }

func main() {
	ctx := context.Background()
	var wg sync.WaitGroup
	wg.Go(func() { _, _ = gpu.Probe() })
	wg.Wait()
	rt, err := gpu.Open()
	if err != nil {
		log.Fatal(err)
	}
	defer rt.Close()
	if _, err := rt.Devices()[0].Compile(ctx, "__global__ void nop() {}"); err != nil {
		log.Fatal(err)
	}
	for i := range int32(8) {
		wg.Go(func() {
			back := []int32{-1}
			err := rt.Devices()[0].Do(ctx, func(s *gpu.Stream) error {
				b, err := gpu.Upload(ctx, s, []int32{i})
				if err != nil {
					return err
				}
				defer b.Free()
				return gpu.Download(ctx, s, back, b)
			})
			if err != nil || back[0] != i {
				log.Fatal(back, err)
			}
		})
	}
	wg.Wait()
	fmt.Println(rt.Backend())
}

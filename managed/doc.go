// Package managed has slices that Go and kernels both address, on every device.
//
// A [Slice] goes to Launch, Copy and Fill like a buffer, and Go reaches it inside Host:
//
//	xs, err := managed.From(ctx, s, []float32{1, 2, 3})
//	defer xs.Free()
//	err = s.Launch(double, gpu.Over(xs.Len()), xs, int32(xs.Len()))
//	err = xs.Host(ctx, func(xs []float32) error { fmt.Println(xs); return nil })
//
// It is real managed memory where the device has that, and coherent pinned memory elsewhere. A
// program gives the same results either way, at different speeds; [Mode] says which it has.
package managed

// Package ambi has no API of its own. Programs import these:
//
//   - [github.com/ambi/ambi/runtime] for devices, streams, buffers and kernels
//   - [github.com/ambi/ambi/managed] for slices that Go and kernels both address
//   - [github.com/ambi/ambi/pool] for the allocator's options and figures
//   - [github.com/ambi/ambi/runtime/gputest] for tests
package ambi

// Package libraries measures ambi's algorithms, random numbers, matrix products and FFTs beside CUB, CuPy
// and PyTorch. bench/run prints its two tables.
//
// Each contestant is a program that starts by printing "answer VERSION". For each line "ROW SIZE" that it
// reads, it prints "answer NANOSECONDS", or "answer" and why it has none. So they all compile and load at
// once, then take turns at every figure, and one that dies or hangs is started again for the next.
//
// A figure is the median time of one call and the wait for it, by the host's clock. After a first call, calls
// warm up for 10 ms, and are then timed for 25 ms, or five times if that takes longer. That is done in three
// rounds, of which the median counts. The input is float32, uniform in [0, 1). Results stay on the device, and a
// sort in place gets its input back between the calls.
package libraries

//go:generate go run github.com/ambi/ambi/cmd/ambi gen

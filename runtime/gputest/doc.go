// Package gputest gives tests a device, checks them for leaks, and makes things go wrong on request.
//
//	func TestPipeline(t *testing.T) {
//		dev, s := gputest.New(t)
//		resume := gputest.Stall(t, s)
//		// Queue work here: what is not ordered after s now runs first.
//		resume()
//	}
//
// A test is skipped on a machine with no GPU. In CI, set AMBI_REQUIRE_GPU=1 to make that a failure,
// or AMBI_BACKEND=cpu to run on the CPU device.
package gputest

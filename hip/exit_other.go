//go:build !(race && linux)

package hip

// skipExitHandlers has nothing to do: only a -race build runs C's.
func skipExitHandlers() {}

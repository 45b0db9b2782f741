package timeline

// ExpectADoze makes the next wait one that dozes for as long as any does.
func (t *Timeline) ExpectADoze() { t.lastWait.Store(int64(longestDoze)) }

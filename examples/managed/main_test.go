package main

func Example() {
	main()
	// Output: below 10000, 6171 takes the most steps: 261
}

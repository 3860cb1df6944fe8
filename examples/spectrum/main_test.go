package main

func Example() {
	main()
	// Output:
	// 440 Hz at 0 dB
	// 554 Hz at -6 dB
	// 659 Hz at -12 dB
}

package yamlfile

import "testing"

func TestText(t *testing.T) {
	for _, tc := range []struct{ name, data, want string }{
		{"empty", "", ""},
		{"one byte", "a", "a"},
		{"only a mark", "\xef\xbb\xbf", ""},
		{"UTF-8", "ä\n", "ä\n"},
		{"UTF-8 with a mark", "\xef\xbb\xbfä\n", "ä\n"},
		{"little-endian UTF-16", "\xff\xfe\xe4\x00\r\x00\n\x00", "ä\n"},
		{"big-endian UTF-16", "\xfe\xff\x00\xe4\x00\n", "ä\n"},
		{"mixed line ends", "a\r\nb\rc\n", "a\nb\nc\n"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			got, err := Text("file", []byte(tc.data))
			if err != nil || string(got) != tc.want {
				t.Errorf("got %q, %v; want %q", got, err, tc.want)
			}
		})
	}
}

func TestWhatIsNoTextIsRefused(t *testing.T) {
	for _, tc := range []struct{ name, data, place string }{
		{"Windows-1252", "a\r\nZ\xfcrich\r\n", "file:2"},
		{"Windows-1252 after a UTF-8 mark", "\xef\xbb\xbfZ\xfcrich", "file:1"},
		{"little-endian UTF-16 without a mark", "a\x00:\x00", "file:1"},
		{"big-endian UTF-16 without a mark", "\x00a\x00:", "file:1"},
		{"UTF-32", "\xff\xfe\x00\x00a\x00\x00\x00", "file:1"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			want := tc.place + ": this line is not UTF-8; save the file as UTF-8"

			_, err := Text("file", []byte(tc.data))
			if err == nil || err.Error() != want {
				t.Errorf("got %v, want %q", err, want)
			}
		})
	}
}

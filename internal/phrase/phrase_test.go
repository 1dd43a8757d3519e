package phrase

import "testing"

func TestLists(t *testing.T) {
	five := []string{"a", "b", "c", "d", "e"}
	for got, want := range map[string]string{
		And(nil):          "",
		And(five[:1]):     "a",
		Or(five[:2]):      "a or b",
		And(Few(five, 5)): "a, b, c, d and e",
		And(Few(five, 3)): "a, b and 3 more",
	} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	if five[2] != "c" {
		t.Error("Few changed its argument")
	}
}

func TestNearest(t *testing.T) {
	known := []string{"keda", "project-quay", "stable", "stable-3.9"}
	for name, want := range map[string]string{"quay": "project-quay", "stabel": "stable", "KEDA": "keda", "stable-3.8": "stable-3.9"} {
		if got := Nearest(name, known); got != want {
			t.Errorf("Nearest(%q) = %q, want %q", name, got, want)
		}
	}
}

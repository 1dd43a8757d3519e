package cachedir

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"hash"
	"sync"
)

// Digest stands for the content of some files.
type Digest [sha256.Size]byte

// A Key makes digests that whoever writes the files cannot make collide, since they do not know it.
//
// SHA-256 would need no key, but takes as long as all the rest of a run from the cache. GMAC is
// several times faster, and as sound while its key and its tags stay secret.
type Key struct{ gmac cipher.AEAD }

// LoadKey returns the key that is kept in a directory, and makes one if there is none.
func LoadKey(dir string) (Key, error) {
	const name, size = "secret", 16
	secret, ok := Get(dir, name)
	if !ok {
		secret = make([]byte, size)
		_, _ = rand.Read(secret) // It never fails.
		Put(dir, name, secret)
	}
	block, err := aes.NewCipher(secret)
	if err != nil {
		return Key{}, err
	}
	gmac, err := cipher.NewGCM(block)
	return Key{gmac}, err
}

const blockSize = 64 << 10

var blocks = sync.Pool{New: func() any { return new([blockSize]byte) }}

// A Hasher is a writer that ends in a Digest. It hashes the tag of each block.
type Hasher struct {
	key   Key
	tags  hash.Hash
	count uint64
	// pending is the start of the next block, and nil if there is none.
	pending []byte
}

// NewHasher returns a Hasher that has been given nothing.
func (k Key) NewHasher() *Hasher { return &Hasher{key: k, tags: sha256.New()} }

func (h *Hasher) Write(p []byte) (int, error) {
	for rest := p; len(rest) > 0; {
		n := min(len(rest), blockSize-len(h.pending))
		if n == blockSize {
			h.addBlock(rest[:n])
		} else {
			h.addPending(rest[:n])
		}
		rest = rest[n:]
	}
	return len(p), nil
}

func (h *Hasher) addPending(part []byte) {
	if h.pending == nil {
		h.pending = blocks.Get().(*[blockSize]byte)[:0]
	}
	if h.pending = append(h.pending, part...); len(h.pending) == blockSize {
		h.flush()
	}
}

func (h *Hasher) flush() {
	if h.pending != nil {
		h.addBlock(h.pending)
		blocks.Put((*[blockSize]byte)(h.pending[:blockSize]))
		h.pending = nil
	}
}

func (h *Hasher) addBlock(block []byte) {
	var nonce [12]byte
	binary.BigEndian.PutUint64(nonce[:], h.count)
	h.count++
	h.tags.Write(h.key.gmac.Seal(nil, nonce[:], nil, block))
}

// Digest ends the use of the Hasher.
func (h *Hasher) Digest() Digest {
	h.flush()
	return Digest(h.tags.Sum(nil))
}

package main

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/ecdh"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/hmac"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"hash"
	"math/big"
	"strconv"
	"strings"
)

var hashes = map[string]func() hash.Hash{
	"sha224": sha256.New224, "sha256": sha256.New, "sha384": sha512.New384, "sha512": sha512.New,
}

func offered(primitive, mode string) map[string]operation {
	switch primitive {
	case "base64":
		return base64Operations(mode == "strict")
	case "ed25519":
		return ed25519Operations
	case "ecdsa-p256":
		return map[string]operation{"verify": {"public_key,message,signature,format", verifyP256}}
	case "x25519":
		return x25519Operations
	case "aes-gcm":
		return gcmOperations
	}
	name, keyed := strings.CutPrefix(primitive, "hmac-")
	sum := func(state hash.Hash, message []byte) []byte {
		state.Write(message)
		return state.Sum(nil)
	}
	if !keyed {
		digest := func(f fields) ([]byte, error) { return sum(hashes[name](), f.bytes(0)), nil }
		return map[string]operation{"digest": {"message", digest}}
	}
	mac := func(f fields) []byte { return sum(hmac.New(hashes[name], f.bytes(0)), f.bytes(1)) }
	return map[string]operation{
		"mac":    {"key,message", func(f fields) ([]byte, error) { return mac(f), nil }},
		"verify": {"key,message,tag", func(f fields) ([]byte, error) { return verdict(hmac.Equal(mac(f), f.bytes(2))) }},
	}
}

func base64Operations(strict bool) map[string]operation {
	forms := map[string]*base64.Encoding{
		"standardyes": base64.StdEncoding, "standardno": base64.RawStdEncoding,
		"urlyes": base64.URLEncoding, "urlno": base64.RawURLEncoding,
	}
	for name, form := range forms {
		if strict {
			forms[name] = form.Strict()
		}
	}
	return map[string]operation{
		"encode": {"data,alphabet,padding", func(f fields) ([]byte, error) {
			return []byte(forms[f[1]+f[2]].EncodeToString(f.bytes(0))), nil
		}},
		"decode": {"text,alphabet,padding", func(f fields) ([]byte, error) {
			return forms[f[1]+f[2]].DecodeString(string(f.bytes(0)))
		}},
	}
}

var ed25519Operations = map[string]operation{
	"derive-public-key": {"secret_key", func(f fields) ([]byte, error) {
		return ed25519.NewKeyFromSeed(f.bytes(0)).Public().(ed25519.PublicKey), nil
	}},
	"sign": {"secret_key,message", func(f fields) ([]byte, error) {
		return ed25519.Sign(ed25519.NewKeyFromSeed(f.bytes(0)), f.bytes(1)), nil
	}},
	"verify": {"public_key,message,signature", func(f fields) ([]byte, error) {
		return verdict(ed25519.Verify(f.bytes(0), f.bytes(1), f.bytes(2)))
	}},
	"sign-with-public-key": {"secret_key,public_key,message", func(f fields) ([]byte, error) {
		// The two are one slice, which can't say where the first ends.
		if len(f.bytes(0)) != ed25519.SeedSize {
			return nil, errUnsupported
		}
		return ed25519.Sign(append(f.bytes(0), f.bytes(1)...), f.bytes(2)), nil
	}},
}

func verifyP256(f fields) ([]byte, error) {
	curve, point, digest, signature := elliptic.P256(), f.bytes(0), sha256.Sum256(f.bytes(1)), f.bytes(2)
	x, y := elliptic.Unmarshal(curve, point)
	if x == nil {
		x, y = elliptic.UnmarshalCompressed(curve, point)
	}
	key := &ecdsa.PublicKey{Curve: curve, X: x, Y: y}
	switch {
	case x == nil:
		return nil, errFalse
	case f[3] == "der":
		return verdict(ecdsa.VerifyASN1(key, digest[:], signature))
	case len(signature) != 64:
		return nil, errUnsupported
	}
	r, s := new(big.Int).SetBytes(signature[:32]), new(big.Int).SetBytes(signature[32:])
	return verdict(ecdsa.Verify(key, digest[:], r, s))
}

var x25519Operations = map[string]operation{
	"derive-public-key": {"secret_key", func(f fields) ([]byte, error) {
		key, err := ecdh.X25519().NewPrivateKey(f.bytes(0))
		if err != nil {
			return nil, err
		}
		return key.PublicKey().Bytes(), nil
	}},
	"agree": {"secret_key,public_key", func(f fields) ([]byte, error) {
		key, err := ecdh.X25519().NewPrivateKey(f.bytes(0))
		if err != nil {
			return nil, err
		}
		peer, err := ecdh.X25519().NewPublicKey(f.bytes(1))
		if err != nil {
			return nil, err
		}
		return key.ECDH(peer)
	}},
}

// gcm reads the key, the nonce and the length of the tag. Only one of the two lengths may be unusual.
func gcm(f fields) (cipher.AEAD, error) {
	block, err := aes.NewCipher(f.bytes(0))
	tagLength, _ := strconv.Atoi(f[4])
	switch nonceLength := len(f.bytes(1)); {
	case err != nil:
		return nil, err
	case tagLength == 16:
		return cipher.NewGCMWithNonceSize(block, nonceLength)
	case nonceLength == 12:
		return cipher.NewGCMWithTagSize(block, tagLength)
	}
	return nil, errUnsupported
}

var gcmOperations = map[string]operation{
	"encrypt": {"key,nonce,aad,plaintext,tag_length", func(f fields) ([]byte, error) {
		aead, err := gcm(f)
		if err != nil {
			return nil, err
		}
		return aead.Seal(nil, f.bytes(1), f.bytes(3), f.bytes(2)), nil
	}},
	"decrypt": {"key,nonce,aad,ciphertext,tag_length,tag", func(f fields) ([]byte, error) {
		aead, err := gcm(f)
		if err != nil {
			return nil, err
		}
		return aead.Open(nil, f.bytes(1), append(f.bytes(3), f.bytes(5)...), f.bytes(2))
	}},
}

// Command worker puts Go's standard library behind dissent's worker protocol.
package main

import (
	"bufio"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"runtime"
	"strings"
)

// An operation names the fields that it takes, as the greeting lists them.
type operation struct {
	fields string
	call   func(fields) ([]byte, error)
}

type fields []string

var (
	errUnsupported = errors.New("unsupported")
	errFalse       = errors.New("false")
)

func (f fields) bytes(at int) []byte {
	value, _ := hex.DecodeString(strings.TrimPrefix(f[at], "-"))
	return value
}

func verdict(valid bool) ([]byte, error) {
	if valid {
		return nil, nil
	}
	return nil, errFalse
}

func answer(call func(fields) ([]byte, error), arguments fields) (line string) {
	defer func() {
		if cause := recover(); cause != nil {
			// A documented panic is how the library refuses a key of the wrong length.
			status, message := "panic", fmt.Sprint(cause)
			if strings.HasPrefix(message, "ed25519: bad") {
				status = "rejected"
			}
			line = status + " " + strings.ReplaceAll(message, "\n", " ")
		}
	}()
	switch value, err := call(arguments); err {
	case nil:
		return "ok " + hex.EncodeToString(value)
	case errUnsupported:
		return "unsupported"
	default:
		return "rejected " + err.Error()
	}
}

func main() {
	in, out := bufio.NewScanner(os.Stdin), bufio.NewWriterSize(os.Stdout, 1<<16)
	in.Buffer(make([]byte, 1<<16), 32<<20)
	in.Scan()
	hello := strings.Fields(in.Text())
	operations := offered(hello[2], hello[3])
	out.WriteString("hello 1 " + strings.TrimPrefix(strings.Fields(runtime.Version())[0], "go"))
	for name, operation := range operations {
		out.WriteString(" " + name + ":" + operation.fields)
	}
	out.WriteString("\n")
	out.Flush()
	for in.Scan() {
		words := strings.Fields(in.Text())
		if len(words) == 0 {
			out.WriteString("\n")
			out.Flush()
			continue
		}
		out.WriteString(words[0] + " " + answer(operations[words[1]].call, words[2:]) + "\n")
	}
}

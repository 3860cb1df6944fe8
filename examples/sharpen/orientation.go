package main

import (
	"bytes"
	"encoding/binary"
)

// orientation returns a file's Exif orientation, from 1 (upright) to 8. Cameras
// record that in place of turning the pixels, and Go's decoders do not look at it.
func orientation(file []byte) int {
	if chunks, ok := bytes.CutPrefix(file, []byte("\x89PNG\r\n\x1a\n")); ok {
		return orientationIn(exifOfPNG(chunks))
	}
	return orientationIn(exifOfJPEG(file))
}

func exifOfPNG(chunks []byte) []byte {
	const framing = 12 // a length, a type and a checksum
	for len(chunks) >= framing {
		length := min(int(binary.BigEndian.Uint32(chunks)), len(chunks)-framing)
		if string(chunks[4:8]) == "eXIf" {
			return chunks[8:][:length]
		}
		chunks = chunks[framing+length:]
	}
	return nil
}

func exifOfJPEG(file []byte) []byte {
	const app1, startOfScan = 0xe1, 0xda
	rest, _ := bytes.CutPrefix(file, []byte{0xff, 0xd8})
	for len(rest) >= 4 && rest[0] == 0xff && rest[1] != startOfScan {
		end := min(2+max(int(binary.BigEndian.Uint16(rest[2:])), 2), len(rest))
		if tiff, ok := bytes.CutPrefix(rest[4:end], []byte("Exif\x00\x00")); ok && rest[1] == app1 {
			return tiff
		}
		rest = rest[end:]
	}
	return nil
}

func orientationIn(tiff []byte) int {
	const tag, entrySize = 0x0112, 12
	if len(tiff) < 8 {
		return 1
	}
	var order binary.ByteOrder = binary.BigEndian
	if tiff[0] == 'I' {
		order = binary.LittleEndian
	}
	directory := int(order.Uint32(tiff[4:]))
	for i, at := 0, directory+2; at+entrySize <= len(tiff) && i < int(order.Uint16(tiff[directory:])); i, at = i+1, at+entrySize {
		if value := int(order.Uint16(tiff[at+8:])); order.Uint16(tiff[at:]) == tag && value >= 1 && value <= 8 {
			return value
		}
	}
	return 1
}

package web

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"fmt"
	"net/http"
	"path"
	"time"

	"baton/gitstore/board"
)

//go:embed static openapi.json
var embedded embed.FS

// page is the one HTML file of the board, whose script shows what the path asks for.
func page(w http.ResponseWriter, r *http.Request) { serveEmbedded(w, r, "static/index.html") }

// missingPage is that same file, whose script then says that there is no such page.
func missingPage(w http.ResponseWriter) {
	data, _ := embedded.ReadFile("static/index.html") // which is there
	w.Header().Set("Content-Type", mediaType(".html"))
	w.WriteHeader(http.StatusNotFound)
	_, _ = w.Write(data) // it fails only if the caller has gone
}

func asset(w http.ResponseWriter, r *http.Request) {
	serveEmbedded(w, r, "static/"+r.PathValue("file"))
}

func openAPI(w http.ResponseWriter, r *http.Request) { serveEmbedded(w, r, "openapi.json") }

func serveEmbedded(w http.ResponseWriter, r *http.Request, name string) {
	data, err := embedded.ReadFile(name)
	if err != nil {
		refuse(w, http.StatusNotFound, board.NotFound, "there is no such file")
		return
	}
	w.Header().Set("Content-Type", mediaType(name))
	w.Header().Set("Cache-Control", "private, no-cache")
	w.Header().Set("ETag", fmt.Sprintf(`"%x"`, sha256.Sum256(data)))
	http.ServeContent(w, r, name, time.Time{}, bytes.NewReader(data))
}

// mediaType does not ask the system, which on Windows may call a script plain text.
func mediaType(name string) string {
	switch path.Ext(name) {
	case ".js":
		return "text/javascript; charset=utf-8"
	case ".css":
		return "text/css; charset=utf-8"
	case ".svg":
		return "image/svg+xml"
	case ".json":
		return "application/json"
	}
	return "text/html; charset=utf-8"
}

package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// endAsBefore ends with the status of the statement before it, in a way that the option -e heeds.
const endAsBefore = `{ eval "_status() { return $?; }"; _status; }`

// strict makes a script also stop after "! command" and after "first && second", whose failures the option -e passes over.
func strict(script string) string {
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil { // the shell says what is wrong
		return script
	}
	stop, _ := syntax.NewParser().Parse(strings.NewReader(endAsBefore), "") // it is Baton's own text
	changed := false
	heed := func(list *[]*syntax.Stmt) {
		for i, stmt := range slices.Backward(*list) {
			if isPassedOver(stmt) {
				*list, changed = slices.Insert(*list, i+1, stop.Stmts[0]), true
			}
		}
	}
	syntax.Walk(file, func(node syntax.Node) bool {
		switch n := node.(type) {
		case *syntax.File:
			heed(&n.Stmts)
		case *syntax.Block:
			heed(&n.Stmts)
		case *syntax.Subshell:
			heed(&n.Stmts)
		case *syntax.IfClause:
			heed(&n.Then)
		case *syntax.ForClause:
			heed(&n.Do)
		case *syntax.WhileClause:
			heed(&n.Do)
		case *syntax.CaseItem:
			heed(&n.Stmts)
		}
		return true
	})
	var out strings.Builder
	if !changed || syntax.NewPrinter().Print(&out, file) != nil {
		return script
	}
	return out.String()
}

// isPassedOver reports whether a statement can fail without stopping the script, and is not meant to. It is meant
// to where && stands for "if", as in "[ -f Makefile ] && make" and "grep -q TODO notes && exit 1".
func isPassedOver(stmt *syntax.Stmt) bool {
	list, isList := stmt.Cmd.(*syntax.BinaryCmd)
	switch {
	case stmt.Background:
		return false
	case !isList || list.Op == syntax.Pipe:
		return stmt.Negated
	case list.Op != syntax.AndStmt:
		return isPassedOver(list.Y)
	}
	return !calls(list.Y, "exit", "return", "continue", "break", "false") && (!isTest(list.X) || isTest(list.Y))
}

func isTest(stmt *syntax.Stmt) bool {
	switch cmd := stmt.Cmd.(type) {
	case *syntax.TestClause, *syntax.ArithmCmd:
		return true
	case *syntax.BinaryCmd:
		return isTest(cmd.X) && isTest(cmd.Y)
	case *syntax.CallExpr:
		return len(cmd.Args) > 0 && slices.Contains([]string{"[", "test"}, cmd.Args[0].Lit())
	}
	return false
}

// calls reports whether a statement has a command with one of some names.
func calls(stmt *syntax.Stmt, names ...string) (found bool) {
	syntax.Walk(stmt, func(node syntax.Node) bool {
		if call, ok := node.(*syntax.CallExpr); ok && len(call.Args) > 0 {
			found = found || slices.Contains(names, call.Args[0].Lit())
		}
		return !found
	})
	return found
}

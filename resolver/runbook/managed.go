package runbook

// Managed returns a clause for each object that an action changes and that a tool keeps from git.
func Managed(action Action) []string {
	var clauses []string
	for _, s := range settingsOf(action) {
		if s.managedBy.Tool != "" {
			clauses = append(clauses, s.management())
		}
	}
	return clauses
}

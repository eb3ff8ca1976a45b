-- What the parts of the study module share in one process.

---What `costate run`, `pack` and `verify` add to the study module.
---@class costate.StudySession
---@field parameters fun(self: costate.StudySession, defaults: table): table
---@field record fun(self: costate.StudySession, name: string, record: costate.Record, leading_columns?: string[])
---@field note fun(self: costate.StudySession, markdown: string)
---@field sweep fun(self: costate.StudySession, plan: costate.SweepPlan): costate.SweepRows

---@class costate.StudyState
---@field session? costate.StudySession nil in a plain script
---@field seed integer from which sweeps draw their streams
---@field sweeps integer how many have begun
---@field in_case boolean
---@field failures string[] a line for each case that failed
return { seed = 1, sweeps = 0, in_case = false, failures = {} }

-- The record of a run. It thins itself, so that its size does not depend on the number of steps.
local history = {}

local USUAL_RECORDS, MOST_RECORDS = 100, 256

---The state of a training run after one step.
---@class costate.TrainingRecord
---@field step integer
---@field cost number
---@field rate? number

---@class costate.History
---@field records costate.TrainingRecord[]
---@field stride integer the steps between records
---@field fixed boolean whether the user chose the stride
local History = {}
History.__index = History

---@param steps? integer if known
---@param least_stride integer
---@param every? integer the user's stride
---@return costate.History
function history.new(steps, least_stride, every)
    local stride = every or math.max(least_stride, math.ceil((steps or 0) / USUAL_RECORDS))
    return setmetatable({ records = {}, stride = stride, fixed = every ~= nil }, History)
end

---@param step integer
---@return integer due the first later step that gets a record
function History:next_after(step)
    return (step // self.stride + 1) * self.stride
end

---@param step integer
---@param cost number
---@param rate? number
function History:add(step, cost, rate)
    local records = self.records
    if #records > 0 and records[#records].step == step then records[#records] = nil end
    records[#records + 1] = { step = step, cost = cost, rate = rate }
    if #records <= MOST_RECORDS or self.fixed then return end
    self.records, self.stride = {}, 2 * self.stride
    for i = 1, #records, 2 do table.insert(self.records, records[i]) end
end

return history

return function(inputs, workload)
    local action, format = workload:match("^files%-(%a+)%-(%a+)")
    local A, options = inputs.A, { format = format }
    local file = setmetatable({ path = os.tmpname() }, { __gc = function(self) os.remove(self.path) end })
    if format == "csv" then
        options.col_labels = {}
        for j = 1, A.cols do options.col_labels[j] = "c" .. j - 1 end
    end
    A:save(file.path, options)
    if action == "save" then return function() A:save(file.path, options) end end
    return function() return matrix.load(file.path) end
end

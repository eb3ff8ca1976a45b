-- files-ACTION-FORMAT-SIZE
return function(inputs, job)
    local A, path, options = inputs.A, ("%s/it.%s"):format(job.folder, job[2]), {}
    if job[2] == "csv" then
        options.col_labels = {}
        for j = 1, A.cols do options.col_labels[j] = "c" .. j - 1 end
    end
    A:save(path, options)
    if job[1] == "save" then return function() A:save(path, options) end end
    return function() return matrix.load(path) end
end

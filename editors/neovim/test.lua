-- In a copy of editors/sample: nvim --headless --clean -u syclcheck.lua -l test.lua

local function wait_for(what, condition)
  assert(vim.wait(60000, condition, 20), 'never saw ' .. what)
  print('ok: ' .. what .. '\n')
end

local function text(buffer)
  return table.concat(vim.api.nvim_buf_get_lines(buffer, 0, -1, true), '\n')
end

local function has_one_finding()
  local found = vim.diagnostic.get(0)
  return #found == 1 and found[1].code == 'redundant-copy-in' and found[1].lnum == 13
end

vim.cmd('filetype on')
vim.cmd.edit('scale.cpp')
local source = vim.api.nvim_get_current_buf()
wait_for('the finding', has_one_finding)

wait_for('the inlay hints', function()
  local hints = vim.lsp.inlay_hint.get({ bufnr = source })
  return #hints == 3 and vim.iter(hints):any(function(hint)
    return hint.inlay_hint.label == '↓ 4 MB'
  end)
end)

vim.fn.search('out{')
vim.lsp.buf.hover()
wait_for('the hover', function()
  return vim.iter(vim.api.nvim_list_wins()):any(function(window)
    return text(vim.api.nvim_win_get_buf(window)):find('address space: global') ~= nil
  end)
end)

-- The fix has to land behind characters that are wider than a byte.
vim.api.nvim_buf_set_text(source, 13, 0, 13, 0, { '/* é😀 */' })
vim.fn.search('write_only')
vim.lsp.buf.code_action({
  apply = true,
  filter = function(action)
    return action.isPreferred == true
  end,
})
wait_for('the quick fix', function()
  return text(source):find('sycl::write_only, sycl::no_init};', 1, true) ~= nil and #vim.diagnostic.get(0) == 0
end)

vim.cmd('silent undo 0')
wait_for('the finding again', has_one_finding)

vim.fn.writefile({ '[rules]', 'copies = "off"' }, 'syclcheck.toml')
wait_for('the new configuration', function()
  return #vim.diagnostic.get(0) == 0
end)

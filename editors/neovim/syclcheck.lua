-- For Neovim 0.11 or later. Copy this file to ~/.config/nvim/plugin/.

vim.lsp.config('syclcheck', {
  cmd = { 'syclcheck', 'lsp' },
  filetypes = { 'cpp' },
  root_markers = { 'syclcheck.toml', '.syclcheck.toml', '.git', 'compile_commands.json' },
  before_init = function(params)
    -- Have diagnostics pushed: Neovim 0.11 would pull them only for the buffer that was edited.
    params.capabilities.textDocument.diagnostic = nil
  end,
  on_attach = function(_, buffer)
    vim.lsp.inlay_hint.enable(true, { bufnr = buffer })
    if vim.lsp.codelens.enable then
      vim.lsp.codelens.enable(true, { bufnr = buffer })
    end
  end,
})
vim.lsp.enable('syclcheck')
